export const ACCOUNT = '123456789012';
export const REGION = 'us-east-2';
/** The access key of a user who has only docs/aws-policy.json. */
export const OPERATOR = 'operator';
/** Inside the emulator's own network namespace. */
export const GATEWAY_PORT = 4566;
export const MOTO_PORT = 5000;

/** An error as AWS names it, and as the SDK throws it. */
export const awsError = (name, message = name, httpStatusCode = 400) =>
  Object.assign(new Error(message), { name, $metadata: { httpStatusCode } });

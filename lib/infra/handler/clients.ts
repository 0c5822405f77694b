import { aroundCalls, type Aws, clientsOf, connect } from '../../labs/aws/clients';
import { FUNCTION_MINUTES } from './events';

/** A call takes about a minute at most. */
const PATIENCE = { maxAttempts: 3, requestHandler: { connectionTimeout: 5000, socketTimeout: 15_000 } };
const LAST_CALL_MS = FUNCTION_MINUTES * 60_000 - 90_000;

/**
 * Starts no call that could outlast an invocation which begins now. When Lambda ends a function,
 * the provider fails the deploy without a cause. A `TimeoutError` only makes the next poll try again.
 */
export function callerForInvocation(): <Result>(call: () => Promise<Result>) => Promise<Result> {
  const limit = Date.now() + LAST_CALL_MS;
  return async (call) => {
    if (Date.now() < limit) return call();
    throw Object.assign(new Error("AWS's APIs are answering too slowly."), { name: 'TimeoutError' });
  };
}

export function connectForInvocation(): Aws {
  const aws = connect({ region: process.env.AWS_REGION ?? '' }, PATIENCE);
  const caller = callerForInvocation();
  for (const client of clientsOf(aws)) aroundCalls(client, caller);
  return aws;
}

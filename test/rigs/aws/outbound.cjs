// Replaces the one file of the CDK's provider framework that calls out: each call goes to lambda.ts.
const { once } = require('node:events');

const forward =
  (call) =>
  async (...args) => {
    process.send({ call, args });
    const [{ value, error }] = await once(process, 'message');
    if (error) throw new Error(error);
    return value;
  };

exports.invokeFunction = forward('invokeFunction');
exports.startExecution = forward('startExecution');
exports.httpRequest = forward('httpRequest');

// Runs the functions of one deployed package, as Lambda's Node runtime does.
const { join } = require('node:path');

const { now } = Date;

process.on('message', async ({ handler, environment, event, minutesLater = 0 }) => {
  if (!handler) return;
  const [file, name] = handler.split('.');
  Object.assign(process.env, environment);
  Date.now = () => now() + minutesLater * 60_000;
  try {
    process.send({ result: (await require(join(process.env.LAMBDA_TASK_ROOT, file))[name](event)) ?? null });
  } catch (error) {
    process.send({ failure: { errorMessage: error.message, trace: error.stack.split('\n') } });
  }
});
process.on('disconnect', () => process.exit());

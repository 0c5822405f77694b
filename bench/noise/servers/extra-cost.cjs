// Spins for $extra_us on each request.
const extraNanoseconds = BigInt(process.env.extra_us) * 1000n;

require('node:http')
  .createServer((_, response) => {
    for (const end = process.hrtime.bigint() + extraNanoseconds; process.hrtime.bigint() < end;);
    response.end('{"message":"Hello, World!"}');
  })
  .listen(process.env.PORT);

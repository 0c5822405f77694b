// Each fourth request queues a job in Redis. A worker takes $JOBS_AT_ONCE of them every 100 ms.
const http = require('node:http');
const net = require('node:net');

const { JOBS_AT_ONCE, PORT, REDIS_PORT } = process.env;
const redis = net.connect(REDIS_PORT, '127.0.0.1').resume();
let requests = 0;

setInterval(() => redis.write(`LTRIM jobs ${JOBS_AT_ONCE} -1\r\n`), 100);

http
  .createServer((request, response) => {
    if (request.url === '/' && ++requests % 4 === 0) redis.write(`RPUSH jobs ${requests}\r\n`);
    setTimeout(() => response.end('{"accepted":true}'), 10);
  })
  .listen(PORT);

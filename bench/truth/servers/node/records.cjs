// Each tenth request stores a record in Redis: as a hash, or with $AS_JSON as a string.
const http = require('node:http');
const net = require('node:net');

const { AS_JSON, PORT, REDIS_PORT } = process.env;
const redis = net.connect(REDIS_PORT, '127.0.0.1').resume();
const RECORD = { owner: 7, campaign: 'spring', target: 'example.com', clicks: 0 };
let requests = 0;

const store = (key) =>
  AS_JSON
    ? `SET ${key} '${JSON.stringify(RECORD)}'`
    : `HSET ${key} ${Object.entries(RECORD).flat().join(' ')}`;

http
  .createServer((request, response) => {
    if (++requests % 10 === 0) redis.write(`${store(`link:${requests}`)}\r\n`);
    response.end('{"stored":true}');
  })
  .listen(PORT);

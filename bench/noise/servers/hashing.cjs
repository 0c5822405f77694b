// Answers each request after HASHES rounds of hashing. That is real work, which a slower CPU stretches.
const { pbkdf2Sync } = require('node:crypto');
const { createServer } = require('node:net');

const hashes = Number(process.env.HASHES);

createServer({ noDelay: true }, (socket) => {
  socket.on('error', () => socket.destroy());
  socket.on('data', () => {
    pbkdf2Sync('key', 'salt', hashes, 32, 'sha256');
    socket.write('HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok');
  });
}).listen(process.env.PORT);

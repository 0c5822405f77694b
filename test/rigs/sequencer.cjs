// The longest start first, so that no worker waits at the end for another's long file.
const { default: Sequencer } = require('@jest/test-sequencer');

const lengthOf = ({ path }) =>
  [
    /\.system\.test\.ts$/,
    /\/(lint|traps|manual|install|turns|experiments)\.system\./,
    /\/rehearsal\.system\./,
  ].findLastIndex((name) => name.test(path));

module.exports = class extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => lengthOf(b) - lengthOf(a));
  }
};

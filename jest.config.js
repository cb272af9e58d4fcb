const { availableParallelism, totalmem } = require('node:os');

// Dependencies that ship only as ES modules, which jest has to compile before it can load them.
const esmOnly = [
  'p-limit',
  'yocto-queue',
  'p-map',
  'p-timeout',
  'file-type',
  'strtok3',
  'token-types',
  'uint8array-extras',
  '@tokenizer/inflate',
  '@borewit/text-codec',
  'encoding-sniffer',
  '@exodus/bytes',
  'htmlparser2',
  'entities',
  'dom.*',
  'cuss',
  'leven',
  'eld',
];

module.exports = {
  testEnvironment: 'node',
  // Suites that need more than Node live in test/slow, and .ci/run names them with --roots.
  roots: ['cli', 'client', 'core', 'docs', 'inspect', 'lib', 'local', 'integration', 'conformance'].map(
    (folder) => `<rootDir>/test/${folder}`,
  ),
  testMatch: ['**/*.test.ts'],
  transform: { '\\.(ts|js|mjs)$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  // eld exports it to `import` only.
  moduleNameMapper: { '^eld/extrasmall$': '<rootDir>/node_modules/eld/src/entries/static.extrasmall.js' },
  transformIgnorePatterns: [`/node_modules/(?!(${esmOnly.join('|')})/)`, '<rootDir>/dist/'],
  setupFiles: ['<rootDir>/test/support/offline-environment.ts'],
  testSequencer: '<rootDir>/test/support/long-first.js',
  testTimeout: 120_000,
  // A suite that starts the service takes up to 2 GB.
  maxWorkers: Math.max(1, Math.min(availableParallelism(), Math.floor(totalmem() / 2 ** 31))),
};

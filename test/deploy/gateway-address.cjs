// Loaded into each Node process of the deploy tests. A stack's outputs give its API an address at AWS,
// so this connects `fetch` to the emulator instead, and leaves the request as it is.
const { Agent, buildConnector, setGlobalDispatcher } = require('undici');

const { protocol, hostname, port } = new URL(process.env.SCANGATE_TEST_AWS_ENDPOINT);
const emulator = { protocol, hostname, port, host: hostname, servername: 'localhost' };
const connect = buildConnector({});

setGlobalDispatcher(
  new Agent({
    connect: (target, done) => connect(target.hostname.includes('.execute-api.') ? emulator : target, done),
  }),
);

import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { closeServer, listenOnLoopback } from '../../local/loopback';

const element = (name, value) =>
  `<${name}>${value.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</${name}>`;

const outputXml = (output) =>
  `<member>${Object.entries(output)
    .map(([name, value]) => element(name, value))
    .join('')}</member>`;

/** CloudFormation's DescribeStacks and Lambda's GetAccountSettings, on one loopback port, for the real SDK. */
export async function startControlPlane() {
  const state = { stacks: {}, status: 'CREATE_COMPLETE', concurrency: 1000, regions: [] };
  const server = createServer(async (request, response) => {
    state.regions.push(request.headers.authorization.split('/')[2]);
    if (request.url.includes('account-settings'))
      return response.end(
        JSON.stringify({ AccountLimit: { UnreservedConcurrentExecutions: state.concurrency } }),
      );
    const name = new URLSearchParams(await text(request)).get('StackName');
    if (!state.stacks[name]) {
      const error =
        element('Code', 'ValidationError') + element('Message', `Stack with id ${name} does not exist`);
      return response.writeHead(400).end(`<ErrorResponse><Error>${error}</Error></ErrorResponse>`);
    }
    const stack = `<member>${element('StackStatus', state.status)}<Outputs>${state.stacks[name].map(outputXml).join('')}</Outputs></member>`;
    return response.end(
      `<DescribeStacksResponse><DescribeStacksResult><Stacks>${stack}</Stacks></DescribeStacksResult></DescribeStacksResponse>`,
    );
  });
  return Object.assign(state, { url: await listenOnLoopback(server, 0), stop: () => closeServer(server) });
}

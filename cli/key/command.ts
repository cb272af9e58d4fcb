import type { Command } from 'commander';
import { type ApiKey, keyIdOf, keyJson } from '../../core/accounts/keys';
import { sha256 } from '../../core/accounts/secrets';
import { SCOPE_MEANINGS } from '../../core/contract/keys';
import { API_KEY_PATTERN, KEY_SCOPES, type KeyScope } from '../../core/contract/vocabulary';
import { connect, type OperatorOptions, operatorCommand, withExample } from '../operator-command';
import { printRecord, printTable } from '../terminal';
import { updateConnection } from '../update-connection';
import { parseExpiry, parseScopes } from './options';

const keys = () => import('../../core/accounts/manage-keys');

const CREATE_EXAMPLE = 'scangate key create acc_01J… --name reports --scopes list --expires 90d';

/** People read the scopes as `--scopes` takes them. */
function describeKey(key: ApiKey, { json }: OperatorOptions) {
  const listed = keyJson(key, Date.now());
  return json ? listed : { ...listed, scopes: listed.scopes.join(',') };
}

export function addKeyCommands(program: Command): void {
  const key = withExample(program.command('key').description("Manage an account's API keys"), CREATE_EXAMPLE);

  operatorCommand(
    key,
    'create <account-id>',
    'Make a key beside the others, and show it this once',
    CREATE_EXAMPLE,
  )
    .requiredOption('--name <name>', 'what the key is for')
    .option('--scopes <scopes>', 'what it may do, with commas between (default: scan)', parseScopes)
    .option('--expires <when>', 'such as 90d, 12h or 2030-01-31 (default: never)', parseExpiry)
    .addHelpText(
      'after',
      `\nScopes:\n${KEY_SCOPES.map((scope) => `  ${scope.padEnd(10)}${SCOPE_MEANINGS[scope]}`).join('\n')}`,
    )
    .action(
      async (
        accountId: string,
        options: OperatorOptions & { name: string; scopes?: KeyScope[]; expires?: number },
      ) => {
        const made = await (await keys()).createKey(await connect(options), accountId, {
          name: options.name,
          scopes: options.scopes ?? ['scan'],
          expiresAt: options.expires,
          madeIn: 'command_line',
        });
        printRecord(
          { account_id: accountId, api_key: made.apiKey, ...describeKey(made.key, options) },
          options,
        );
      },
    );

  operatorCommand(key, 'list <account-id>', "List an account's keys", 'scangate key list acc_01J…').action(
    async (accountId: string, options: OperatorOptions) => {
      const all = await (await keys()).listKeys(await connect(options), accountId);
      printTable(
        all.map((one) => describeKey(one, options)),
        options,
        'The account has no keys. Make one with "scangate key create".',
      );
    },
  );

  operatorCommand(
    key,
    'revoke <account-id> <key-id>',
    'Refuse a key from the next request on, for good; the key itself works in place of its id',
    'scangate key revoke acc_01J… key_5f1c…',
  ).action(async (accountId: string, idOrKey: string, options: OperatorOptions) => {
    const operator = await connect(options);
    const keyId = API_KEY_PATTERN.test(idOrKey) ? keyIdOf(sha256(idOrKey)) : idOrKey;
    const { name } = await (await keys()).revokeKey(operator, accountId, keyId);
    printRecord({ account_id: accountId, key_id: keyId, name, revoked: true }, options);
    await updateConnection(operator);
  });
}

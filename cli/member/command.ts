import { type Command, Option } from 'commander';
import { ROLE_MEANINGS, ROLES, type Role } from '../../core/contract/members';
import { connect, type OperatorOptions, operatorCommand, withExample } from '../operator-command';
import { printRecord, printTable } from '../terminal';

const members = () => import('../../core/accounts/manage-members');

export function addMemberCommands(program: Command): void {
  const example = 'scangate member add acc_01J… jo@example.com --role reviewer';
  const member = withExample(program.command('member').description("Manage an account's members"), example);

  operatorCommand(member, 'add <account-id> <email>', 'Let a person sign in, or change their role', example)
    .addOption(new Option('--role <role>', 'what they may do').choices(ROLES).makeOptionMandatory())
    .addHelpText(
      'after',
      `\nRoles:\n${ROLES.map((role) => `  ${role.padEnd(10)}${ROLE_MEANINGS[role]}`).join('\n')}`,
    )
    .action(async (accountId: string, email: string, options: OperatorOptions & { role: Role }) => {
      const { setMember, memberJson } = await members();
      const added = await setMember(await connect(options), accountId, email, options.role);
      printRecord({ account_id: accountId, ...memberJson(added) }, options);
    });

  operatorCommand(
    member,
    'list <account-id>',
    "List an account's members",
    'scangate member list acc_01J…',
  ).action(async (accountId: string, options: OperatorOptions) => {
    const { listMembers, memberJson } = await members();
    const all = await listMembers(await connect(options), accountId);
    printTable(
      all.map(memberJson),
      options,
      'The account has no members. Add one with "scangate member add".',
    );
  });

  operatorCommand(
    member,
    'remove <account-id> <email>',
    'Refuse a member from their next request on; keys that they made stay',
    'scangate member remove acc_01J… jo@example.com',
  ).action(async (accountId: string, address: string, options: OperatorOptions) => {
    const { email } = await (await members()).removeMember(await connect(options), accountId, address);
    printRecord({ account_id: accountId, email, removed: true }, options);
  });
}

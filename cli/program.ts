import { Command, CommanderError } from 'commander';
import { version } from '../package.json';
import { addAccountAccessCommands } from './account/access-commands';
import { addAccountCommands } from './account/command';
import { addAccountPlanCommands } from './account/plan-commands';
import { addBucketCommands } from './bucket/command';
import { addClamdCommand } from './clamd/command';
import { addDefinitionsCommands } from './definitions/command';
import { addDoctorCommand } from './doctor/command';
import { addKeyCommands } from './key/command';
import { addMemberCommands } from './member/command';
import { addModelCommands } from './model/command';
import { withExample } from './operator-command';
import { addReviewCommands } from './review/command';
import { addScanCommands } from './scan/command';
import { addScansCommands } from './scans/command';
import { addServeCommand } from './serve/command';
import { printable } from './terminal';
import { addVerdictCommands } from './verdict/command';
import { addWebhookCommands } from './webhook/command';

/** A command's file only declares it, and imports what it needs when it runs. */
export function createProgram(): Command {
  const program = new Command('scangate')
    .description('Scan files for malware, explicit images and toxic text')
    .version(version)
    .exitOverride();
  withExample(program, 'scangate serve --offline');
  addServeCommand(program);
  addScanCommands(program);
  addScansCommands(program);
  addClamdCommand(program);
  const account = addAccountCommands(program);
  addAccountPlanCommands(account);
  addAccountAccessCommands(account);
  addKeyCommands(program);
  addMemberCommands(program);
  addReviewCommands(program);
  addBucketCommands(program);
  addDefinitionsCommands(program);
  addModelCommands(program);
  addVerdictCommands(program);
  addWebhookCommands(program);
  addDoctorCommand(program);
  return program;
}

export async function runProgram(argv: string[]): Promise<void> {
  // The bundled SDK works on Node 20, and its notice about later releases is not for our users.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  // The use cases' logs and metrics are written for CloudWatch, and would spoil `--json`.
  process.env.POWERTOOLS_LOG_LEVEL = 'SILENT';
  process.env.POWERTOOLS_METRICS_DISABLED = 'true';
  const program = createProgram();
  try {
    await program.parseAsync(argv);
  } catch (error) {
    // Commander has printed its help or its error already.
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
      return;
    }
    console.error(
      error instanceof Error && !process.env.SCANGATE_DEBUG ? printable(error.message || error.name) : error,
    );
    // For `scan`, 1 means that something was found.
    process.exitCode = program.args[0] === 'scan' ? 2 : 1;
  }
}

import type { Command } from 'commander';
import { connect, type OperatorOptions, operatorCommand } from '../operator-command';
import { printTable } from '../terminal';

export function addDoctorCommand(program: Command): void {
  operatorCommand(
    program,
    'doctor',
    'Check a deployment or the local service, and say what to fix',
    'scangate doctor --stack Scangate',
  ).action(async (options: OperatorOptions) => {
    const { runChecks } = await import('./run-checks');
    const results = await runChecks(await connect(options));
    printTable(results, options, '');
    if (results.some(({ status }) => status === 'problem')) process.exitCode = 1;
  });
}

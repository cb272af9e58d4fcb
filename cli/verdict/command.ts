import { Argument, type Command } from 'commander';
import { splitCondition } from '../../core/contract/conditions';
import { VERDICTS, type Verdict } from '../../core/contract/vocabulary';
import { connect, type OperatorOptions, operatorCommand, withExample } from '../operator-command';
import { printRecord } from '../terminal';

export function addVerdictCommands(program: Command): void {
  const example = 'scangate verdict override scn_01J… clean --reason "Our own installer"';
  const verdicts = withExample(program.command('verdict').description('Correct verdicts'), example);

  operatorCommand(
    verdicts,
    'override <scan-id>',
    'Dismiss a false positive, for these bytes in this account',
    example,
  )
    .addArgument(
      new Argument('<verdict>', 'the verdict that it should have').choices(
        VERDICTS.filter((name) => name !== 'failed'),
      ),
    )
    .requiredOption('--reason <text>', "why; shown in each scan's history")
    .action(async (scanId: string, verdict: Verdict, options: OperatorOptions & { reason: string }) => {
      const { overrideVerdict } = await import('../../core/results/override-verdict');
      const { judgeResult, shownAnalyses } = await import('../../core/scans/record');
      const { scan, previousVerdict, dismissed } = await overrideVerdict(
        await connect(options),
        { scanId, verdict, reason: options.reason },
        () => console.error("Scanning the file under today's definitions first…"),
      );
      const reached = judgeResult(scan.result).verdict;
      const names = dismissed.map((condition) => splitCondition(condition)[1]);
      printRecord(
        { scan_id: scanId, verdict: reached, previous_verdict: previousVerdict, dismissed: names },
        options,
      );
      const matches = shownAnalyses(scan.result).virus.findings.map(({ name }) => name);
      if (reached !== verdict)
        throw new Error(
          `The scan is ${reached}: today's definitions also match ${[...new Set(matches)].join(', ')}.`,
        );
    });

  operatorCommand(
    verdicts,
    'restore <scan-id>',
    'Undo the overrides of these bytes in this account',
    'scangate verdict restore scn_01J… --reason "It was malware after all"',
  )
    .requiredOption('--reason <text>', "why; shown in each scan's history")
    .action(async (scanId: string, options: OperatorOptions & { reason: string }) => {
      const { restoreVerdict } = await import('../../core/results/override-verdict');
      const { verdict, previousVerdict, restored } = await restoreVerdict(await connect(options), {
        scanId,
        reason: options.reason,
      });
      printRecord({ scan_id: scanId, verdict, previous_verdict: previousVerdict, restored }, options);
    });
}

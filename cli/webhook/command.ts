import type { Command } from 'commander';
import { connect, type OperatorOptions, operatorCommand, withExample } from '../operator-command';
import { printRecord } from '../terminal';

export function addWebhookCommands(program: Command): void {
  const example = 'scangate webhook resend scn_01J…';
  const webhook = withExample(program.command('webhook').description('Act on webhook deliveries'), example);

  operatorCommand(
    webhook,
    'resend <scan-id>',
    "Deliver one of a scan's events again, with six fresh attempts",
    example,
  )
    .option('--event <webhook-id>', 'which (default: the one that is pending, else the latest)')
    .action(async (scanId: string, options: OperatorOptions & { event?: string }) => {
      const { resendWebhook } = await import('../../core/webhooks/resend');
      const event = await resendWebhook(await connect(options), scanId, undefined, options.event);
      printRecord({ scan_id: scanId, event: event.type, webhook_id: event.id, status: 'pending' }, options);
    });
}

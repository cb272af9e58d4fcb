import pMap from 'p-map';
import { logger } from '../aws/telemetry';
import type { Queues, Route } from '../scans/queues';

/** A tenant with no more overdue than this is not the cause of a backlog, so a fair queue would have served it. */
const FEW = 3;

/** The fifth look comes after a quarter of an hour. */
const FIRST_SURE_CHECK = 5;

/** The 5th, 10th, 20th and so on, so that a backlog of hours gets few repeats. */
const isSureCheck = (checks: number): boolean =>
  checks >= FIRST_SURE_CHECK && Number.isInteger(Math.log2(checks / FIRST_SURE_CHECK));

type Send = () => Promise<void>;

/**
 * A record cannot tell whether its message is lost or only waiting. For one sweep, this sends again those that
 * are likely to be lost, and now and then the others too.
 */
export class Requeuer {
  private backlogs: Promise<Set<string>> | undefined;
  private readonly held = new Map<string, Send[]>();

  constructor(
    private readonly queues: Pick<Queues, 'withBacklog'>,
    /** The queues are known to have lost their messages. */
    readonly refill: boolean,
  ) {}

  /** `checks` is how often the sweeper has found this work overdue. */
  async unlessWaiting({ queue, group }: Route, checks: number, send: Send): Promise<void> {
    if (this.refill || isSureCheck(checks)) return send();
    this.backlogs ??= this.queues.withBacklog();
    if (!(await this.backlogs).has(queue)) return send();
    const line = this.held.get(`${queue} ${group}`) ?? [];
    if (line.length <= FEW) this.held.set(`${queue} ${group}`, [...line, send]);
  }

  /** At the end of the sweep, when it is known whose the backlog is. */
  async flush(): Promise<void> {
    const sends = [...this.held.values()].filter((line) => line.length <= FEW).flat();
    await pMap(sends, (send) => send().catch((error: unknown) => logger.error('Not swept', { error })), {
      concurrency: 16,
    });
  }
}

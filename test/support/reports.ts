// Results made of events, as the engines would store them: with their lists cut, and their names whole.
import { settleVirus } from '../../core/report/analysis';
import { KINDS_OF, statedFailure } from '../../core/report/gaps';
import { limitList } from '../../core/report/lists';
import { listFindings, listGaps } from '../../inspect/report';
import { image, resultOf, text, virusUnder } from './records';

export const found = (kind, name, ...path) => ({ kind, name, path, count: 1 });
export const trait = (name, ...path) => ({ kind: 'trait', name, path });
export const gap = (analysis, reason, ...path) => ({ kind: 'gap', analysis, reason, path });
/** A gap that fails its analysis. */
export const failure = (analysis, reason, ...path) => ({ ...gap(analysis, reason, ...path), fails: true });

export function reportOf(events, file = {}) {
  const of = (...kinds) => events.filter(({ kind }) => kinds.includes(kind));
  const inPart = ({ path, name, ...event }) => ({
    ...event,
    ...(event.kind !== 'gap' && { name }),
    part: path.reduce((parent, name) => ({ parent, name, role: 'part' }), { role: 'part' }),
  });

  function analysis(name, done, ...kinds) {
    const own = of('gap').filter((event) => event.analysis === name);
    const gaps = listGaps(own.map((event) => inPart({ affects: KINDS_OF[name], ...event })));
    const findings = listFindings(of(...kinds).map(inPart));
    if (name === 'virus') return settleVirus({ ...done, findings, gaps });
    const reason = statedFailure(gaps);
    return reason
      ? { status: 'failed', reason, engine: 'test', findings: [], gaps }
      : { ...done, findings, gaps };
  }

  return {
    ...resultOf({
      virus: analysis('virus', virusUnder('v1'), 'malware'),
      nsfw: analysis('nsfw', image(), 'nsfw'),
      text: analysis('text', text(), 'toxic', 'pii', 'secret'),
    }),
    type: 'zip',
    mediaType: 'application/zip',
    traits: limitList(
      of('trait'),
      ({ name }) => name,
      ({ name, path }) => ({ name, path }),
    ),
    ...file,
  };
}

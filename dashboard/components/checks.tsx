import { Bug, Image, type LucideIcon, MessageSquareText } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import type { ScanDetails } from '../../core/contract/details';
import type { TextResult } from '../../core/contract/findings';
import type { Scan } from '../../core/contract/responses';
import { hasDismissal } from '../../core/contract/scan-summary';
import { GAP_REASONS } from '../../core/contract/vocabulary';
import { count, humanize, percent, pluralize, shortList } from '../format';
import { findingLabel, type Tone, whyUnchecked } from '../labels';

type Analysis = NonNullable<ScanDetails['analyses']>['virus' | 'nsfw' | 'text'];

interface CheckProps {
  name: string;
  Icon: LucideIcon;
  analysis: Analysis;
  /** Undefined when the scan's response does not say, as for a failed verdict. */
  findings?: string[];
  whenClean: string;
  children?: ComponentChildren;
}

function stateOf({ analysis, findings, whenClean }: CheckProps): [Tone, string] {
  const { status, complete, reason } = analysis;
  if (status === 'done' && findings?.length) return ['bad', shortList(findings)];
  if (status === 'done' && hasDismissal(analysis)) return ['warn', 'Found, then overridden'];
  if (status === 'done' && complete === false) return ['warn', 'Partly checked'];
  if (status === 'done') return findings ? ['good', whenClean] : ['plain', 'Finished'];
  const isGap = status === 'failed' || GAP_REASONS.some((gap) => gap === reason);
  return isGap ? ['warn', 'Not checked'] : ['plain', 'Skipped'];
}

function Check(props: CheckProps) {
  const { name, Icon, analysis, children } = props;
  const [tone, headline] = stateOf(props);
  return (
    <li class={`check ${tone}`}>
      <span class="label">
        <Icon /> {name}
      </span>
      <strong>{headline}</strong>
      {analysis.reason && <p>{whyUnchecked(analysis.reason)}</p>}
      {analysis.status === 'done' && children}
      {analysis.notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
    </li>
  );
}

function TextSummary({
  text: { toxic, pii, sentiment },
  piiCounts,
}: {
  text: TextResult;
  piiCounts: Record<string, number> | null;
}) {
  const counts = Object.entries(piiCounts ?? {});
  const unlisted = counts.reduce((rest, [, times]) => rest - times, pii.count);
  return (
    <>
      <p>
        Toxicity {percent(toxic.maxScore)} · {humanize(sentiment.dominant)} sentiment
      </p>
      <p class="tags">
        {pii.count === 0 ? 'No personal data found' : 'Personal data: '}
        {counts.map(([type, times]) => (
          <span key={type} class="tag">
            {findingLabel(type)} × {count(times)}
          </span>
        ))}
        {unlisted > 0 && pluralize(unlisted, 'value')}
      </p>
    </>
  );
}

/** What each check found, or why it did not run. */
export function Checks({ scan }: { scan: Scan }) {
  const analyses = scan.details?.analyses;
  if (!analyses || scan.status !== 'complete') return null;
  const result = 'virus' in scan ? scan : undefined;
  return (
    <ul class="checks">
      <Check
        name="Malware"
        Icon={Bug}
        analysis={analyses.virus}
        findings={analyses.virus.signatures}
        whenClean="No signature matched"
      >
        {analyses.virus.engine && <p>{analyses.virus.engine}</p>}
      </Check>
      <Check
        name="Image"
        Icon={Image}
        analysis={analyses.nsfw}
        findings={result?.nsfw.categories.map(humanize)}
        whenClean="Nothing flagged"
      >
        {result && (
          <p>
            Highest score {percent(result.nsfw.confidence)} ·{' '}
            {pluralize(analyses.nsfw.frames_analysed, 'frame')}
          </p>
        )}
      </Check>
      <Check
        name="Text"
        Icon={MessageSquareText}
        analysis={analyses.text}
        findings={result?.text?.toxic.labels.map(humanize)}
        whenClean="No toxic language"
      >
        {result?.text && <TextSummary text={result.text} piiCounts={analyses.text.pii_counts} />}
      </Check>
    </ul>
  );
}

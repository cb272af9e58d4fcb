import { TextFunction } from '../../core/text-model/function-client';
import { KEEP_WARM_EVENT } from '../../core/wiring/messages';
import { modelStatusSchema } from '../../core/wiring/text-messages';
import type { Operator } from '../operator';
import { type CheckResult, ok, skipped, warning } from './check-result';

const CONSEQUENCE = 'Without it, toxicity is judged less well, and in English only.';

/** Has the text function load the model, which also shows that the runtime works there. */
export async function checkTextModel({ resources, lambdaAccess, folder }: Operator): Promise<CheckResult> {
  const { engine, model } = resources.CONTENT_SETTINGS.text;
  if (engine === 'off') return skipped('textEngine is off.');
  if (!model || !resources.TEXT_FUNCTION) {
    const remedy = folder
      ? 'To use it, run "scangate model fetch" and start again.'
      : 'See the prop textModel.';
    return skipped(`It is off. ${CONSEQUENCE} ${remedy}`);
  }
  const textFunction = new TextFunction(resources.TEXT_FUNCTION, lambdaAccess);
  const { id, problem } = await textFunction.invoke(KEEP_WARM_EVENT, modelStatusSchema);
  if (!problem) return ok(`In use: ${id}.`);
  const remedy = folder ? 'Run "scangate model fetch".' : 'See text-model in docs/runbook.md.';
  return warning(`${problem} ${CONSEQUENCE} ${remedy}`);
}

import type { ComprehendClient } from '@aws-sdk/client-comprehend';
import { logger, recordMetric } from '../../core/aws/telemetry';
import type { ModelState, ResidentModel } from '../../core/text-model/resident-model';
import type { ContentSettings } from '../../core/wiring/content-settings';
import type { CustomPattern } from '../../core/wiring/custom-patterns';
import { type ModelStatus, type TextEvent, textEventSchema } from '../../core/wiring/text-messages';
import { transformerRequest } from '../../inspect/engines/text/transformer/protocol';
import { MODEL_SET } from '../../inspect/engines/text/transformer/source';
import { checkText } from '../../inspect/text';

export interface TextServices {
  settings: ContentSettings['text'];
  /** Only where the settings expect one. */
  model?: ResidentModel;
  comprehend?: ComprehendClient;
  patterns?: CustomPattern[];
}

const NO_MODEL: ModelState = { problem: 'It is turned off.' };

class ModelUnavailable extends Error {}

async function answer({ model, ...engine }: TextServices, event: TextEvent): Promise<unknown> {
  const { transformer, problem } = (await model?.state()) ?? NO_MODEL;
  if ('keepWarm' in event) return { id: MODEL_SET.id, problem } satisfies ModelStatus;
  if ('text' in event) {
    const telemetry = { logger, recordMetric };
    const { text, ...request } = event;
    return checkText(text, { ...engine, transformer, telemetry, ...request });
  }
  if (!transformer) throw new ModelUnavailable(`The model is not in use. ${problem}`);
  return transformer(transformerRequest.parse(event.passages));
}

/** Lambda logs what a handler throws, and a library's message may quote the text. So only its name and stack go on. */
function withoutMessage(error: unknown): Error {
  const { name = 'Error', message = '', stack = '' } = error instanceof Error ? error : {};
  const frames = stack.includes(message) ? stack.slice(stack.indexOf(message) + message.length) : '';
  return Object.assign(new Error(name), { stack: name + frames });
}

export const textHandler =
  (services: TextServices) =>
  async (event: unknown): Promise<unknown> => {
    try {
      return await answer(services, textEventSchema.parse(event));
    } catch (error) {
      throw error instanceof ModelUnavailable ? error : withoutMessage(error);
    }
  };

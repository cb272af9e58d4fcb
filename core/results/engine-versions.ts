import type { ContentSettings } from '../wiring/content-settings';
import type { EngineVersions } from './cache-entry';

/** A cached result is reused only under the same keys. */
export function engineVersions(env: {
  ENGINE_VERSION: string;
  HOST_TOOLS_VERSION?: string;
  CONTENT_SETTINGS: ContentSettings;
}): EngineVersions {
  const engineVersion = env.ENGINE_VERSION + (env.HOST_TOOLS_VERSION ?? '');
  const { image, text } = env.CONTENT_SETTINGS;
  return {
    engineVersion,
    nsfw: JSON.stringify([engineVersion, image]),
    text: JSON.stringify([engineVersion, text]),
  };
}

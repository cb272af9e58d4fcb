// Sound and video. Neither is listened to or watched, but a container's name does not say which of them it holds.
import type { IAudioMetadata } from 'music-metadata';
import { MB } from '../../core/contract/limits';
import { readRange } from './byte-ranges';
import type { FileType, Format, PartFile } from './format';
import { magicOf } from './sniff';

/** Tags and the list of tracks come first in all but MP4, whose reader can skip what lies between. */
const TAG_BYTES = 16 * MB;

const MP4 = /^(mp4|m4[abpv]|f4[abpv]|mov|3g[p2])$/;

/** What a container is called when it holds only sound. */
const SOUND_ONLY: [RegExp, Pick<FileType, 'type' | 'mediaType'>][] = [
  [MP4, { type: 'm4a', mediaType: 'audio/mp4' }],
  [/^webm$/, { type: 'webm', mediaType: 'audio/webm' }],
  [/^mkv$/, { type: 'mkv', mediaType: 'audio/matroska' }],
];

/** Undefined if its tags and tracks cannot be listed. */
async function readTags({ path, head, sizeBytes }: PartFile): Promise<IAudioMetadata | undefined> {
  const { ext = '', mime } = (await magicOf(head)) ?? {};
  const { parseBuffer, parseFile } = await import('music-metadata');
  const parsing = MP4.test(ext)
    ? parseFile(path)
    : parseBuffer(readRange(path, 0, Math.min(sizeBytes, TAG_BYTES)), mime);
  return parsing.catch((error: NodeJS.ErrnoException) => {
    if (error.syscall) throw error;
    return undefined;
  });
}

export const media: Format = {
  async identify(file) {
    const { ext = '', mime = '' } = (await magicOf(file.head)) ?? {};
    const isCalledSound = mime.startsWith('audio/');
    const soundOnly = SOUND_ONLY.find(([container]) => container.test(ext))?.[1];
    if (!isCalledSound && !soundOnly) return undefined;

    const named = { type: ext, mediaType: mime };
    // The library's `hasAudio` is true even for an MP4 whose tracks it has not found.
    const { sampleRate, numberOfChannels, hasVideo } = (await readTags(file))?.format ?? {};
    if ((sampleRate || numberOfChannels) && !hasVideo)
      return { ...(isCalledSound ? named : { ...named, ...soundOnly }), unsupported: ['text'] };
    const isDisguised = hasVideo && isCalledSound && MP4.test(ext);
    return {
      ...(isDisguised ? { type: 'mp4', mediaType: 'video/mp4' } : named),
      unsupported: ['nsfw', 'text'],
    };
  },

  /** Players show a cover. Where the tags cannot be read, `identify` has said that pictures went unseen. */
  async unpack(file, parts) {
    const covers = (await readTags(file))?.common.picture ?? [];
    for (const [index, { data }] of covers.entries()) await parts.add(`(cover ${index + 1})`, data);
  },
};

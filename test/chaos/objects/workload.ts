// The objects that the buckets will get, and the right tag for each. It depends on the seed alone.
import { createHash } from 'node:crypto';
import { zip } from '../../support/archives';
import { marker } from '../../support/signatures';
import { lastRelease, lateMarker } from '../definitions';
import { privateWord } from '../erasure-checks';

export const BUCKETS = { versioned: 'chaos-versioned', plain: 'chaos-plain' };
/** Gets what is allowed in the versioned one. */
export const DESTINATION = 'chaos-promoted';
export const POLICY = { review: ['trait:archive'] };

/** Where the objects are that were there before the guard. */
export const OLD_PREFIX = 'old/';
const OLD_SHARE = 0.4;

const NAMES = ['a.bin', 'a b.bin', 'a+b.bin', '100%.bin', 'été 日本語&=.bin'];
const KINDS = { infected: 0.25, late: 0.15, zip: 0.1 };

/** The rest are `new`. */
const STORIES = {
  ...{ 'second version': 0.08, overwritten: 0.08, deleted: 0.04, forged: 0.08, retagged: 0.08 },
  ...{ override: 0.04, restore: 0.04, erased: 0.05 },
};

export async function planObjects(random, profile) {
  let count = 0;
  const anyKind = () => random.pick('kind', KINDS) ?? 'clean';
  const anyRelease = () =>
    profile.rounds.objects ? 2 + random.below('release', lastRelease(profile.rounds.objects) - 1) : 1;

  async function object(story, kind, lateRelease, prefix = 'new/') {
    const number = count++;
    const release = kind === 'late' ? lateRelease : undefined;
    const end = release ? [lateMarker(release)] : kind === 'infected' ? [marker()] : [];
    // Zeros keep random bytes from starting like an archive or a picture.
    const noise = Buffer.concat([Buffer.alloc(512), random.bytes('content', 64), ...end]);
    const bytes = kind === 'zip' ? await zip({ only: noise }) : noise;
    return {
      ...{ number, label: `object ${number} (${story})`, story, bytes, release },
      bucket: ['overwritten', 'reviewed'].includes(story) ? BUCKETS.plain : BUCKETS.versioned,
      key: `${prefix}${privateWord(number)}/${NAMES[number % NAMES.length]}`,
      hash: createHash('sha256').update(bytes).digest('hex'),
      etag: createHash('md5').update(bytes).digest('hex'),
      action: { clean: 'allow', zip: 'review' }[kind] ?? 'block',
    };
  }

  async function story(name, release) {
    const fixed = {
      late: 'late',
      forged: 'infected',
      override: 'infected',
      restore: 'infected',
      erased: 'clean',
      reviewed: 'zip',
    };
    const first = await object(name, fixed[name] ?? anyKind(), release);
    if (!['second version', 'overwritten'].includes(name)) return { kind: name, jobs: [first] };
    // The other's tag would be wrong on it.
    const second = await object(name, first.action === 'allow' ? 'infected' : 'clean', release);
    return { kind: name, jobs: [first, { ...second, key: first.key }] };
  }

  const opening = [];
  for (const name of ['late', 'new', ...Object.keys(STORIES)]) opening.push(await story(name, 1));
  const oldCount = Math.round(profile.objects * OLD_SHARE);
  const total = count + 4 + profile.objects;
  const present = [];
  while (present.length < 4 + oldCount)
    present.push(await object('backfilled', anyKind(), anyRelease(), OLD_PREFIX));

  // One only, because a bucket has one backfill at a time.
  const stories = [await story('reviewed', 1)];
  while (count < total) {
    const next = await story(random.pick('story', STORIES) ?? 'new', anyRelease());
    // The event of a change to an old object's tags races the backfill.
    const touched = random.fraction('touch') < 0.1 && present[random.below('touch', present.length)];
    stories.push({ ...next, touched });
  }
  return { opening, stories, present };
}

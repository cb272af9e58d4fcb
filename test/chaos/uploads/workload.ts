// What the callers will do, and the right verdict for each job. It depends on the seed alone.
import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { KB, MB } from '../../../core/contract/limits';
import { zip } from '../../support/archives';
import { ABUSE, canvas, prose } from '../../support/content-samples';
import { marker } from '../../support/signatures';
import { lastRelease, lateMarker } from '../definitions';
import { LITTLE_ROOM } from '../disk';

/** The stand-in for Rekognition goes by a picture's width. */
export const WIDTHS = { picture: 100, flagged: 101, failing: 102 };

export const PLANS = ['free', 'starter', 'growth', 'pro'];

export const POLICIES = {
  default: {},
  small: { max_bytes: 4 * KB },
  lenient: { review: ['toxic'], ignore: ['nsfw'] },
  held: { review: ['trait:archive'] },
};

const CLEAN_KINDS = {
  ...{ text: 0.25, toxic: 0.1, picture: 0.1, flagged: 0.1, zip: 0.1 },
  ...{ failing: 0.02, binary: 0.31, large: 0.02 },
};
const INFECTED_KINDS = { text: 0.35, zip: 0.15, binary: 0.46, packed: 0.02, large: 0.02 };
const INFECTED_SHARE = 0.25;

/** The rest are `plain`. */
const STORIES = {
  repeat: 0.15,
  late: 0.1,
  override: 0.015,
  restore: 0.015,
  'two reviews': 0.02,
  'reviewed late': 0.02,
};
const ERASURES = {
  'erased at once': 0.06,
  'erased after its end': 0.04,
  'erased before its upload': 0.02,
  'erased subject': 0.02,
  'erased twin': 0.03,
  'erased in review': 0.02,
};

/** Its stream is packed twice, so only clamd finds out how much room it needs. */
function packedPdf(content) {
  const stream = deflateSync(deflateSync(content));
  return Buffer.concat([
    Buffer.from(
      `%PDF-1.4\n1 0 obj\n<< /Length ${stream.length} /Filter [/FlateDecode /FlateDecode] >>\nstream\n`,
    ),
    stream,
    Buffer.from('\nendstream\nendobj\ntrailer\n<< /Root 1 0 R >>\n%%EOF\n'),
  ]);
}

/** The marker comes last, so that a file which is not read to its end looks clean. */
async function makeFile(random, { kind, mode, end = undefined }) {
  const ending = (...start) =>
    Buffer.concat([...start.map((part) => Buffer.from(part)), ...(end ? [end] : [])]);
  const unique = random.bytes('content', 8);
  // Zeros keep random bytes from starting like an archive or a picture.
  const noise = (size) => ending(Buffer.alloc(512), random.bytes('content', size));
  const picture = async (width) =>
    canvas(width, 90 + (unique[3] % 50), `#${unique.toString('hex', 0, 3)}`)
      .png()
      .toBuffer();
  const bytes = await {
    light: () => noise(KB + random.below('size', 4 * KB)),
    text: () => ending(`${prose(600)} ${unique.toString('hex')} `),
    toxic: () => ending(`${ABUSE} ${unique.toString('hex')}`),
    picture: () => picture(WIDTHS.picture),
    flagged: () => picture(WIDTHS.flagged),
    failing: () => picture(WIDTHS.failing),
    zip: () => zip({ first: unique.toString('hex'), last: noise(KB) }),
    binary: () => noise(5 * KB + random.below('size', 56 * KB)),
    packed: () => packedPdf(ending(unique, Buffer.alloc(LITTLE_ROOM + 4 * MB, 1))),
    // Past 5 MB, a download is stored in parts.
    large: () => noise(['presigned', 'url'].includes(mode) ? 6 * MB : 2 * MB),
  }[kind]();
  return {
    bytes,
    size: bytes.length,
    hash: createHash('sha256').update(bytes).digest('hex'),
    isMalwareOnly: ['light', 'packed'].includes(kind),
    verdict: end ? 'infected' : ({ toxic: 'toxic', flagged: 'nsfw', failing: 'failed' }[kind] ?? 'clean'),
  };
}

export async function planUploads(random, profile) {
  let count = 0;
  const repeatable = Object.fromEntries(PLANS.map((plan) => [plan, []]));
  const anyMode = () => random.pick('mode', profile.modes) ?? 'async';
  const light = (end = undefined) => makeFile(random, { kind: 'light', end });
  const late = async (release) => ({ ...(await light(lateMarker(release))), release });

  function anyFile(mode) {
    const end = random.fraction('infected') < INFECTED_SHARE ? marker() : undefined;
    if (random.fraction('light') < profile.lightShare) return light(end);
    const kind = random.pick('kind', end ? INFECTED_KINDS : CLEAN_KINDS) ?? 'binary';
    return makeFile(random, { kind, mode, end });
  }

  /** Each of `parts` is a file, and whatever is not left to chance about its job. */
  function story(kind, plan, ...parts) {
    const jobs = parts.map((part) => ({
      ...{ number: count, label: `job ${count++} (${kind})`, story: kind, plan, mode: anyMode() },
      // A policy may name only what the scan looks for.
      policy: random.pick('policy', { small: 0.25, lenient: part.isMalwareOnly ? 0 : 0.4, default: 0.3 }),
      waitsForUrl: random.fraction('waits') < profile.modes.direct,
      hasWebhook: random.fraction('webhook') < profile.webhookShare,
      refusals: Number(random.pick('receiver', { 1: 0.15, 2: 0.05 }) ?? 0),
      isMeantToFail: part.verdict === 'failed',
      ...part,
    }));
    return { kind, jobs };
  }

  async function partsOf(kind, plan, release) {
    const mode = anyMode();
    const earlier = repeatable[plan];
    if (kind === 'repeat' && earlier.length > 0)
      return [{ ...earlier[random.below('repeat', earlier.length)], mode: 'direct' }];
    if (kind === 'override' || kind === 'restore')
      return Array(kind === 'override' ? 3 : 4).fill(await light(marker()));
    if (kind.includes('review')) {
      const isLate = kind === 'reviewed late';
      const file = await makeFile(random, { kind: 'zip', end: isLate ? lateMarker(release) : undefined });
      return [{ ...file, mode, policy: 'held', release: isLate ? release : undefined }];
    }
    if (kind === 'erased twin') return Array(2).fill(await late(release));
    if (kind === 'erased subject') {
      const modes = [mode, 'async', 'presigned', anyMode()];
      const parts = [];
      for (const each of modes) parts.push({ ...(await anyFile(each)), mode: each });
      return parts;
    }
    if (kind === 'erased before its upload') return [{ ...(await light()), mode: 'presigned' }];
    if (kind.startsWith('erased')) {
      const early = kind === 'erased at once' && mode === 'direct' ? 'async' : mode;
      return [{ ...(await anyFile(early)), mode: early }];
    }
    if (kind === 'plain' && mode === 'url' && random.fraction('missing') < 0.08)
      return [{ ...(await light()), mode, verdict: 'failed', isMissing: true }];
    const file = kind === 'late' ? await late(release) : await anyFile(mode);
    if (file.size < MB) earlier.push(file);
    return [{ ...file, mode }];
  }

  const binary = (end = undefined) => makeFile(random, { kind: 'binary', end });
  const opening = [
    story('cut download', 'pro', { ...(await binary(marker())), mode: 'url' }),
    story('lost reply', 'pro', { ...(await light()), mode: 'async' }),
    story('lost message', 'pro', { ...(await light()), mode: 'async', hasWebhook: false }),
    story('full disk', 'pro', {
      ...(await makeFile(random, { kind: 'packed', end: marker() })),
      ...{ mode: 'async', isMeantToFail: true },
    }),
    story('refused webhook', 'pro', { ...(await light()), hasWebhook: true, refusals: 1 }),
    story('oversized', 'pro', { ...(await binary()), policy: 'small' }),
  ];
  for (const kind of [
    'late',
    'override',
    'restore',
    'two reviews',
    'reviewed late',
    ...Object.keys(ERASURES),
  ])
    opening.push(story(kind, 'growth', ...(await partsOf(kind, 'growth', 1))));
  // Their rescans are used up sooner than the others'.
  repeatable.growth = [];

  const stories = [];
  const first = count;
  while (count - first < profile.uploads) {
    const hasErasures = (count - first) % profile.erasurePeriod < 120;
    // The free account takes every third story until it is well past its quota.
    const isFree = stories.length % 3 === 0 && stories.length < 45;
    const plan = isFree ? 'free' : PLANS[1 + random.below('account', 3)];
    const shares = isFree ? { repeat: STORIES.repeat } : { ...STORIES, ...(hasErasures && ERASURES) };
    const kind = random.pick('story', shares) ?? 'plain';
    const release = 2 + random.below('release', lastRelease(profile.rounds.uploads) - 1);
    stories.push(story(kind, plan, ...(await partsOf(kind, plan, release))));
  }
  return { opening, stories };
}

export const wantsOutputs = ({ number }) => number % 3 === 1;

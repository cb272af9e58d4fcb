import fc from 'fast-check';
import { ACTIONS, CONDITION_NAMES, CONDITIONS, POLICY_LISTS } from '../../../core/contract/conditions';
import {
  ANALYSIS_FAILURES,
  ANALYSIS_NAMES,
  GAP_REASONS,
  SCAN_FAILURES,
  TRAITS,
} from '../../../core/contract/vocabulary';
import { decide } from '../../../core/policy/decision';
import { failedResult } from '../../../core/scans/states';
import { SEEDED, scanOf } from '../../support/records';
import { failure, found, gap, reportOf, trait } from '../../support/reports';

const RUNS = { ...SEEDED, numRuns: 2000 };
const FILE = { filename: 'upload.zip', sizeBytes: 1000 };
const oneOf = (values) => fc.constantFrom(...values);
const part = oneOf(['a', 'b', 'c']);

/** Also those that a request could not hold, such as one that ignores malware. */
const anyPolicy = fc
  .array(oneOf([...POLICY_LISTS, 'ignore', undefined, undefined]), { minLength: CONDITIONS.length + 1 })
  .map((lists) =>
    Object.fromEntries(
      POLICY_LISTS.map((list) => [list, [...CONDITIONS, 'malware:A'].filter((_, at) => lists[at] === list)]),
    ),
  );

const finding = (kind, names = CONDITION_NAMES[kind]) =>
  fc.tuple(oneOf(names), part).map((args) => found(kind, ...args));
const malware = finding('malware', ['A', 'B']);
const failureOf = (analyses) =>
  fc.tuple(oneOf(analyses), oneOf(ANALYSIS_FAILURES), part).map((args) => failure(...args));
const anyAddition = fc.oneof(
  { weight: 1, arbitrary: malware },
  ...[
    ...['nsfw', 'toxic', 'pii', 'secret'].map((kind) => finding(kind)),
    fc.tuple(oneOf(TRAITS), part).map((args) => trait(...args)),
    fc.tuple(oneOf(ANALYSIS_NAMES), oneOf(GAP_REASONS), part).map((args) => gap(...args)),
    failureOf(['virus']),
  ].map((arbitrary) => ({ weight: 4, arbitrary })),
);
const anyEvents = fc.array(
  fc.oneof({ weight: 9, arbitrary: anyAddition }, { weight: 1, arbitrary: failureOf(['nsfw', 'text']) }),
  {
    maxLength: 4,
  },
);

const decided = (policy, events) => decide(policy, FILE, reportOf(events));
const strictness = (policy, events) => ACTIONS.indexOf(decided(policy, events).action);

test('the samples reach every action', () => {
  const actions = fc.sample(fc.tuple(anyPolicy, anyEvents), SEEDED).map((args) => decided(...args).action);
  for (const action of ACTIONS) expect(actions.filter((each) => each === action).length).toBeGreaterThan(50);
});

test('adding a finding, a trait or a gap never makes a decision milder', () => {
  fc.assert(
    fc.property(anyPolicy, anyEvents, anyAddition, fc.nat(4), (policy, events, added, at) => {
      expect(strictness(policy, events.toSpliced(at, 0, added))).toBeGreaterThanOrEqual(
        strictness(policy, events),
      );
    }),
    RUNS,
  );
});

test('nothing infected, failed or unchecked for malware is ever allowed', () => {
  fc.assert(
    fc.property(
      anyPolicy,
      anyEvents,
      fc.tuple(malware, failureOf(ANALYSIS_NAMES), oneOf(GAP_REASONS), oneOf(SCAN_FAILURES)),
      (policy, events, [match, failed, gapReason, scanFailure]) => {
        expect(decided(policy, [...events, match]).action).toBe('block');
        expect(decided(policy, [...events, failed]).action).not.toBe('allow');
        expect(decided(policy, [...events, gap('virus', gapReason)]).action).not.toBe('allow');
        expect(decide(policy, {}, failedResult(scanOf(), scanFailure, 0)).action).not.toBe('allow');
      },
    ),
    RUNS,
  );
});

test('the order of a list does not matter, in the policy or in the report', () => {
  const shuffled = (list) => fc.shuffledSubarray(list, { minLength: list.length });
  const twoOrders = fc
    .tuple(anyPolicy, anyEvents)
    .chain(([policy, events]) =>
      fc.tuple(
        fc.constant([policy, events]),
        fc.record(Object.fromEntries(POLICY_LISTS.map((list) => [list, shuffled(policy[list])]))),
        shuffled(events),
      ),
    );
  const asSet = ({ action, reasons }) => [action, new Set(reasons)];
  fc.assert(
    fc.property(twoOrders, ([[policy, events], otherPolicy, otherEvents]) => {
      expect(decided(otherPolicy, events)).toEqual(decided(policy, events));
      expect(asSet(decided(policy, otherEvents))).toEqual(asSet(decided(policy, events)));
    }),
    SEEDED,
  );
});

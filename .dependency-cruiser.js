const { existsSync } = require('node:fs');

const PROJECT = '^(bin|cli|client|core|dashboard|inspect|lambdas|layers|lib|local|tools)/';
const BROWSER = '^dashboard/';

/** Each subject's rules: no I/O and no clock. They may import only each other, so a new helper has to join them. */
const RULES = {
  accounts: 'account billing-periods keys plans statement',
  aws: 'dns-errors outbound-address',
  definitions: 'manifest',
  erasure: 'tombstone',
  guard: 'backfill/record bucket-policy events guardduty object promotion/versions states tags threat-tag',
  outputs: 'filename json record release',
  policy: 'decision file-types findable-conditions parse rules suggestions type-spellings wording',
  results:
    'cache-entry detection engine-versions findings history overrides rescan-states revision traits verdict',
  review: 'record states',
  scans: 'details json record source states',
  search: 'filters flags listed-scan',
  'text-checks': 'answer',
  upgrade: 'analyses cache-entry history link manifest object-claim scan',
  webhooks: 'events',
};

const ruleFiles = Object.entries(RULES).flatMap(([subject, names]) =>
  names.split(' ').map((name) => `core/${subject}/${name}.ts`),
);
const missing = ruleFiles.filter((file) => !existsSync(file));
if (missing.length > 0) throw new Error(`RULES names files that are gone: ${missing}`);

const PURE = [
  'core/contract/',
  'core/report/',
  'core/time.ts',
  'core/wiring/(bucket-layout|content-settings)',
  ...ruleFiles,
];

/** Within the project, files under `from` may import only what is under one of `allowed`. */
const only = (name, from, allowed) => ({
  name,
  severity: 'error',
  from,
  to: { path: PROJECT, pathNot: allowed.map((folder) => `^${folder}`) },
});

const never = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    never('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    never('no-cycles-of-types-in-cli', { path: '^cli/' }, { circular: true }),
    never('no-tests-in-source', { path: PROJECT }, { path: '^test/' }),
    never(
      'rules-are-pure',
      { path: PURE.map((path) => `^${path}`) },
      {
        pathNot: [
          ...PURE.map((path) => `^${path}`),
          'node_modules/(zod|leven|ipaddr\\.js)/',
          '^(node:)?crypto$',
        ],
      },
    ),

    // Within core: contract, report, wiring, aws, the subjects, http. Each knows only those before it.
    only('contract', { path: '^core/contract/' }, ['core/contract/']),
    only('report', { path: '^core/report/' }, ['core/(contract|report)/', 'core/policy/findable-conditions']),
    only('wiring', { path: '^core/wiring/' }, ['core/(contract|report|wiring)/', 'core/policy/named']),
    only('aws', { path: '^core/aws/' }, ['core/(contract|wiring|aws)/', 'core/time']),
    never('subjects-know-no-http', { path: '^core/(?!http/)' }, { path: '^core/http/' }),
    only('core', { path: '^core/(?!scanner/|definitions/|text-model/)' }, ['core/']),
    only('core-with-engines', { path: '^core/' }, ['core/', 'inspect/']),

    only('inspect', { path: '^inspect/' }, [
      'inspect/',
      'core/(contract|report)/',
      'core/wiring/(content-settings|custom-patterns)',
      'core/aws/dns-errors',
    ]),
    only('function', { path: '^lambdas/([^/]+)/' }, ['core/', 'inspect/', 'lambdas/$1/']),
    only('browser', { path: BROWSER }, ['dashboard/', 'core/contract/', 'client/']),
    only('client', { path: '^client/' }, ['client/', 'core/contract/']),
    only('layers', { path: '^layers/' }, ['layers/']),
    only('lib', { path: '^lib/' }, ['lib/', 'layers/', 'core/wiring/', 'core/policy/', ...PURE]),
    only('local', { path: '^local/' }, ['local/', 'client/', 'core/', 'inspect/', 'lib/', 'layers/']),
    only('cli', { path: '^cli/' }, ['cli/', 'client/', 'local/', 'core/', 'inspect/', 'layers/']),
    only('bin', { path: '^bin/' }, ['lib/', 'cli/']),
    never(
      'no-aws-for-callers',
      { path: ['^client/', BROWSER] },
      { path: 'node_modules/(@aws|@smithy|aws-cdk)' },
    ),
    never('cdk-in-lib-only', { path: '^(core|inspect|lambdas)/' }, { path: 'node_modules/aws-cdk' }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default'],
    },
  },
};

const PROJECT = '^(bin|cli|client|core|dashboard|inspect|lambdas|layers|lib|local|tools)/';

/** Within the project, files under `from` may import only what is under one of `allowed`. */
const only = (name, from, allowed) => ({
  name,
  severity: 'error',
  from,
  to: { path: PROJECT, pathNot: allowed.map((folder) => `^${folder}`) },
});

// Each folder of core may import those after it.
const CORE = ['http', 'use-cases', 'clamav', 'model', 'services', 'upgrade', 'wiring', 'domain', 'contract'];
/** These try new definitions in a clamd, or pack the text model. */
const USE_ENGINES = ['use-cases', 'clamav', 'model'];
const BROWSER = '^dashboard/';

module.exports = {
  forbidden: [
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
    { name: 'no-tests-in-source', severity: 'error', from: { path: PROJECT }, to: { path: '^test/' } },
    ...CORE.map((folder, level) =>
      only(`core-${folder}`, { path: `^core/${folder}/` }, [
        ...CORE.slice(level).map((below) => `core/${below}/`),
        ...(USE_ENGINES.includes(folder) ? ['inspect/'] : []),
      ]),
    ),
    only('inspect', { path: '^inspect/' }, ['inspect/', 'core/contract/']),
    only('function', { path: '^lambdas/([^/]+)/' }, ['core/', 'inspect/', 'lambdas/$1/']),
    only('browser', { path: BROWSER }, ['dashboard/', 'core/contract/', 'client/']),
    only('client', { path: '^client/' }, ['client/', 'core/contract/']),
    only('layers', { path: '^layers/' }, ['layers/']),
    only('lib', { path: '^lib/' }, ['lib/', 'layers/', 'core/wiring/', 'core/contract/']),
    only('local', { path: '^local/' }, ['local/', 'core/', 'inspect/', 'lib/', 'layers/']),
    only('cli', { path: '^cli/' }, ['cli/', 'client/', 'local/', 'core/', 'inspect/', 'layers/']),
    only('bin', { path: '^bin/' }, ['lib/', 'cli/']),
    {
      name: 'pure-domain',
      severity: 'error',
      from: { path: '^core/(domain|contract)/' },
      to: { pathNot: ['^core/', 'node_modules/(zod|leven|ipaddr\\.js)/'] },
    },
    {
      name: 'no-aws-for-callers',
      severity: 'error',
      from: { path: ['^client/', BROWSER] },
      to: { path: 'node_modules/(@aws|@smithy|aws-cdk)' },
    },
    {
      name: 'cdk-in-lib-only',
      severity: 'error',
      from: { path: '^(core|inspect|lambdas)/' },
      to: { path: 'node_modules/aws-cdk' },
    },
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

import { join } from 'node:path';
import { createLoginLink } from '../../core/accounts/sign-in';
import { createSignInServices } from '../../core/accounts/sign-in-store';
import { GUARD_ACCOUNT_ID, TAG_KEYS } from '../../core/contract/guard';
import type { Policy } from '../../core/contract/policy';
import { DAY_MS } from '../../core/time';
import type { OidcSettings } from '../../core/wiring/oidc';
import { packageRoot } from '../../layers/locations';
import { fullDiskNotice, watchDiskSpace } from '../../local/disk-space';
import { whenEmptied } from '../../local/external-emulator';
import type { GuardedBucket } from '../../local/guarded-buckets';
import { type LocalService, startLocalService } from '../../local/local-service';
import type { LocalOptions } from '../../local/options';
import { readJsonFile } from '../json-file';
import { isOffline } from '../offline';
import { printable, shellQuoted } from '../terminal';

export interface ServeFlags {
  port: number;
  dataDir: string;
  offline?: boolean;
  definitions?: string;
  textModel: boolean;
  textModelDir?: string;
  policies?: string;
  patterns?: string;
  allowPrivateUrls?: boolean;
  webhookDelays?: number[];
  awsEndpoint?: string;
  guard?: string[];
  promote?: string;
  uploadOrigin?: string[];
  oidc?: string;
}

const TEST_SIGNATURE_WARNING = `
WARNING: there are no official definitions, only a test signature and any that you imported.
WARNING: EICAR is found, and real malware is called clean. Start without --offline
WARNING: to download ClamAV's definitions, or pass --definitions DIR.`;

function describeGuard({ name, wasCreated, isVersioned }: GuardedBucket): string {
  const line = `Guarding the bucket ${name}${wasCreated ? ', which did not exist and was created with versioning' : ''}.`;
  return isVersioned
    ? line
    : `${line}\nWARNING: ${name} has no versioning, so an object that is overwritten during its scan can briefly get the earlier one's tag.`;
}

async function signInLink(service: LocalService, accountId: string): Promise<string> {
  const services = createSignInServices(service.resources, service.clients);
  const options = { baseUrl: service.baseUrl, lifetimeMs: DAY_MS, needsClick: false };
  return (await createLoginLink(services, accountId, options)).url;
}

async function describeGuards(service: LocalService): Promise<string> {
  if (service.guardedBuckets.length === 0) return '';
  // An operator may have disabled the account, which stops no guard.
  const link = await signInLink(service, GUARD_ACCOUNT_ID).catch((error: Error) => error.message);
  return `
${service.guardedBuckets.map(describeGuard).join('\n')}
New objects get the tag ${TAG_KEYS.decision}. For those already there: scangate bucket scan NAME
Dashboard of these scans, whose key is guard_api_key (signs you in, once): ${link}

`;
}

async function announce(service: LocalService): Promise<void> {
  const { baseUrl, connection, manifest, folder } = service;
  const dashboardLink = await signInLink(service, connection.account_id);
  const guards = await describeGuards(service);
  if (manifest?.testOnly) console.log(TEST_SIGNATURE_WARNING);
  const sample = shellQuoted(`file=@${join(packageRoot, 'LICENSE')}`);
  console.log(`
Scangate is ready at ${baseUrl}

  curl -H "x-api-key: ${connection.api_key}" -F ${sample} ${baseUrl}/v1/scan

Dashboard (signs you in, once): ${dashboardLink}
Key and webhook secret: ${join(folder.dir, 'connection.json')}
Logs: ${folder.logPath}
${guards}Press Ctrl-C to stop.`);
}

const warn = (sentence: string) => console.error(printable(sentence));

export async function serve(flags: ServeFlags): Promise<void> {
  // Synthesis checks them, as it does the prop.
  const policies =
    flags.policies === undefined ? undefined : (readJsonFile(flags.policies) as Record<string, Policy>);
  const { clientSecret, ...oidc } = (flags.oidc ? readJsonFile(flags.oidc) : {}) as OidcSettings & {
    clientSecret?: string;
  };
  if (oidc.clientSecretName)
    throw new Error('Locally there is no Secrets Manager. Put the secret into the file, as "clientSecret".');
  const service = await startLocalService({
    oidcClientSecret: clientSecret,
    port: flags.port,
    dataDir: flags.dataDir,
    offline: isOffline(flags),
    definitionsDir: flags.definitions,
    allowPrivateUrls: flags.allowPrivateUrls,
    awsEndpoint: flags.awsEndpoint,
    props: {
      webhookDelaysSeconds: flags.webhookDelays,
      policies,
      customPatterns:
        flags.patterns === undefined
          ? undefined
          : (readJsonFile(flags.patterns) as NonNullable<LocalOptions['props']>['customPatterns']),
      textModel: flags.textModel,
      textModelDir: flags.textModelDir,
      guardedBuckets: flags.guard?.map((bucketName) => ({
        bucketName,
        promote: flags.promote === undefined ? undefined : { bucket: flags.promote },
      })),
      uploadOrigins: flags.uploadOrigin,
      oidc: flags.oidc ? oidc : undefined,
    },
    warn,
  });
  const unversioned = flags.promote && service.guardedBuckets.find(({ isVersioned }) => !isVersioned);
  if (unversioned) {
    await service.stop();
    throw new Error(
      `--promote needs versioning, and ${unversioned.name} has none. Turn it on, and start again.`,
    );
  }
  const { dir, logPath } = service.folder;
  watchDiskSpace(dir, warn);
  const interrupted = new Promise<undefined>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve(undefined));
  });
  await announce(service);

  const failed =
    service.emulators?.ended.then(
      () =>
        `The AWS emulators stopped, so the service has too. ${fullDiskNotice(dir) ?? `See ${logPath}.`} Then start it again.`,
    ) ??
    whenEmptied(service.clients, service.resources.SCANS_TABLE).then(
      () =>
        `The emulator at ${flags.awsEndpoint} has lost the service's tables, so the service has stopped. Start it again.`,
    );
  const failure = await Promise.race([interrupted, failed]);
  await service.stop();
  if (failure) console.error(failure);
  process.exit(failure ? 1 : 0);
}

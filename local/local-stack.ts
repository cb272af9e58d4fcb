import { closeSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createS3Client } from '../core/aws/clients';
import { createClients } from '../core/services';
import { operatorResources } from '../core/wiring/environment';
import { RESOURCES_OUTPUT_DESCRIPTION } from '../core/wiring/template-labels';
import { openAwsBackend } from './aws-backend';
import type { DataFolder } from './data-folder';
import { syncEventRules } from './event-rules';
import { FunctionPool } from './function-pool';
import { functionSpecs, nameFunctions } from './function-specs';
import { ensureBucket, hidesEventDelivery, turnOnEventDelivery } from './guarded-buckets';
import { hostToolsVersion, localVariables, locateClamav, ocrProps } from './host';
import { type Backends, startHttpServer } from './http-server';
import { createLambdaEndpoint } from './lambda-endpoint';
import { closeServer, listenOnLoopback } from './loopback';
import type { LocalOptions } from './options';
import { provision } from './provision';
import { RestApi } from './rest-api';
import { synthesize } from './synthesize';
import { Template } from './template';
import { cachedModel, planTextModel } from './text-model';
import { bucketCorsSchema } from './upload-endpoint';

export type LocalStack = Awaited<ReturnType<typeof deployLocally>>;

/** What `cdk deploy` would do: synthesizes the template and creates its resources. `onStop` collects the undoing. */
export async function deployLocally(
  options: LocalOptions,
  folder: DataFolder,
  onStop: (undo: () => unknown) => void,
) {
  const { id, credentials } = folder.identity();
  const logFd = folder.openLog();
  onStop(() => closeSync(logFd));

  const { access, namePrefix, emulators } = await openAwsBackend(options, folder, logFd, onStop);
  const door = await startHttpServer(options.port);
  onStop(door.close);

  // Not in the data folder, whose path may be too long for clamd's socket.
  const tmpRoot = join(tmpdir(), `scangate-${id}`);
  const clearTmp = () => rmSync(tmpRoot, { recursive: true, force: true, maxRetries: 5 });
  clearTmp();
  onStop(clearTmp);

  const clamavRoot = locateClamav(options);
  const assemblyDir = join(tmpRoot, 'assembly');
  // Held back until the props are known to be valid, so that a fault in them stands alone.
  const modelWarnings: string[] = [];
  const textModel = options.expectsTextModel
    ? 'cached'
    : planTextModel({ ...options, warn: (line) => modelWarnings.push(line) });
  const props = {
    imageEngine: 'builtin',
    textEngine: 'builtin',
    ...options.props,
    ...ocrProps(clamavRoot, options),
    textModel: textModel !== 'off',
    // The model comes from the cache, and not from a layer.
    textModelDir: undefined,
  } as const;
  const template = new Template(
    await synthesize(assemblyDir, props, ['image', 'onnxruntime', ...(clamavRoot ? [] : ['clamav'])]),
    access.region,
  );
  for (const line of modelWarnings) options.warn(line);

  const clients = createClients(access);
  onStop(() => Object.values(clients).map((client) => client.destroy()));
  const queueUrls = await provision(clients, template, namePrefix);
  if (!emulators) await syncEventRules(access, template, namePrefix);
  const guardedBuckets = await turnOnEventDelivery(clients.s3, template);

  for (const { promote } of options.props?.guardedBuckets ?? [])
    if (typeof promote?.bucket === 'string') await ensureBucket(clients.s3, promote.bucket, template.region);
  nameFunctions(template);
  const api = new RestApi(template, door.baseUrl);
  const lambdaServer = createLambdaEndpoint(() => pool, credentials.accessKeyId);
  const lambdaEndpoint = await listenOnLoopback(lambdaServer, 0);
  onStop(() => closeServer(lambdaServer));
  const { setDir, runtimeDir } = cachedModel();
  const shared = {
    ...localVariables(options, access, door.baseUrl),
    AWS_ENDPOINT_URL_LAMBDA: lambdaEndpoint,
    HOST_TOOLS_VERSION: clamavRoot ? undefined : hostToolsVersion(),
  };
  const specs = functionSpecs(template, assemblyDir, (name) => ({
    ...shared,
    ...(name === 'dashboard' && { OIDC_CLIENT_SECRET: options.oidcClientSecret }),
    ...(name === 'text' && { MODEL_DIR: setDir, ONNX_RUNTIME_DIR: runtimeDir }),
    ...options.environment?.(name, access.endpoint, lambdaEndpoint),
  }));
  const pool: FunctionPool = new FunctionPool(specs, {
    tmpRoot,
    logFd,
    scanners: options.scanners ?? 1,
    slots: options.slots ?? Number.POSITIVE_INFINITY,
  });
  onStop(() => pool.stop());

  const output = JSON.parse(template.output(RESOURCES_OUTPUT_DESCRIPTION));
  const resources = operatorResources.parse(output);
  folder.write('operator.json', {
    resources: output,
    access,
    lambdaEndpoint,
    hidesEventDelivery: await hidesEventDelivery(clients.s3, guardedBuckets),
  });

  const uploads = {
    bucket: resources.FILES_BUCKET,
    corsRules: template
      .all('AWS::S3::Bucket', bucketCorsSchema)
      .flatMap((bucket) => bucket.CorsConfiguration?.CorsRules ?? []),
    signer: createS3Client({ ...access, endpoint: door.baseUrl }),
    s3: clients.s3,
  };
  const open = (onCredentialsChange: Backends['onCredentialsChange']) =>
    door.open({ api, pool, uploads, onCredentialsChange });
  return {
    baseUrl: door.baseUrl,
    open,
    template,
    access,
    clients,
    resources,
    queueUrls,
    pool,
    clamavRoot,
    tmpRoot,
    emulators,
    guardedBuckets,
    textModel,
  };
}

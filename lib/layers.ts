import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { AssetHashType, DockerImage, FileSystem } from 'aws-cdk-lib';
import { Architecture, type Code, LayerVersion } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { HOST_TOOLS_CONTEXT_KEY } from '../core/wiring/template-labels';
import { buildInCache } from '../layers/build-in-cache';
import { buildClamavLayer, clamavLayerRecipe } from '../layers/clamav';
import { buildImageLayer } from '../layers/image';
import { layerCacheDir, packageRoot } from '../layers/locations';
import { buildRuntimeLayer, LAMBDA_PLATFORM, RUNTIME_VERSION } from '../layers/text-model/runtime';
import { buildSetLayer } from '../layers/text-model/set';
import { codeAsset } from './code-asset';
import { PropsError } from './props-error';
import { type Settings, usesTextModel } from './settings';

export interface Layers {
  clamav: LayerVersion[];
  image: LayerVersion[];
  onnxRuntime: LayerVersion[];
  /** Only with `textModelDir`. */
  textModel: LayerVersion[];
  /** Where a function finds the ClamAV layer's files. */
  clamavRoot: string | undefined;
  /** Changes with the scanner's code, the text function's and the layers, so that no cached result outlives what made it. */
  engineVersion: string;
}

interface BuiltLayer {
  dir: string;
  hash: string;
}

/** The builder's hash saves CDK from reading 100 MB at every synthesis. */
const builtCode = ({ dir, hash }: BuiltLayer): Code =>
  codeAsset(dir, { assetHash: hash, assetHashType: AssetHashType.CUSTOM });

/** Into the cache, and not by CDK's bundling, whose hash of the recipe alone would keep an old ClamAV for ever. */
function buildClamavInDocker(ocrLanguages: string[]): string {
  if (process.platform === 'win32')
    throw new Error(
      'A zip made on Windows loses the right to run the ClamAV layer. Deploy from WSL instead.',
    );
  const { dir: recipeDir, script, dockerImage } = clamavLayerRecipe;
  const dir = join(
    layerCacheDir(),
    ['clamav-docker', FileSystem.fingerprint(join(recipeDir, script)).slice(0, 16), ...ocrLanguages].join(
      '-',
    ),
  );
  if (existsSync(dir)) return dir;
  try {
    buildInCache(dir, (draft) =>
      DockerImage.fromRegistry(dockerImage).run({
        platform: 'linux/amd64',
        user: `${process.getuid?.()}:${process.getgid?.()}`,
        volumes: [
          { hostPath: recipeDir, containerPath: '/recipe' },
          { hostPath: draft, containerPath: '/layer' },
        ],
        command: ['bash', `/recipe/${script}`, '/layer', ...ocrLanguages],
      }),
    );
  } catch (error) {
    const cause = (error as Error).message.split('\n')[0];
    throw new Error(
      `The ClamAV layer could not be built in Docker (${cause}). Start Docker, or deploy from Debian or Ubuntu on x86-64.`,
    );
  }
  return dir;
}

function buildClamav({ ocrLanguages }: Settings): BuiltLayer {
  const built = buildClamavLayer(ocrLanguages);
  if (built) return built;
  const dir = buildClamavInDocker(ocrLanguages);
  return { dir, hash: FileSystem.fingerprint(dir) };
}

/** For a folder in the cache whose name says all that is in it. */
const namedLayer = (dir: string): BuiltLayer => ({ dir, hash: basename(dir) });

function buildTextModel(from: string): BuiltLayer {
  try {
    return namedLayer(buildSetLayer(from));
  } catch (error) {
    throw new PropsError(`ScanService's textModelDir cannot be used. ${(error as Error).message}`);
  }
}

export function createLayers(scope: Construct, settings: Settings): Layers {
  const hostTools: unknown = scope.node.tryGetContext(HOST_TOOLS_CONTEXT_KEY);
  const fromHost = (tool: string): boolean => Array.isArray(hostTools) && hostTools.includes(tool);
  const clamav = fromHost('clamav') ? undefined : buildClamav(settings);
  // Text analysis decodes pictures too: for OCR, or to report their print as a gap.
  const image =
    fromHost('image') || (settings.imageEngine === 'off' && settings.textEngine === 'off')
      ? undefined
      : buildImageLayer();
  const hasModel = usesTextModel(settings);
  const textModel = hasModel && settings.textModelDir ? buildTextModel(settings.textModelDir) : undefined;
  const onnxRuntime =
    hasModel && !fromHost('onnxruntime') ? namedLayer(buildRuntimeLayer(LAMBDA_PLATFORM)) : undefined;
  const layer = (id: string, description: string, built: BuiltLayer | undefined) =>
    built
      ? [
          new LayerVersion(scope, id, {
            code: builtCode(built),
            description,
            compatibleArchitectures: [Architecture.X86_64],
          }),
        ]
      : [];
  const textCode = FileSystem.fingerprint(join(packageRoot, 'dist/lambdas/text'));
  const extraHash = [clamav?.hash, image?.hash, textCode, RUNTIME_VERSION].join();
  return {
    clamav: layer('ClamavLayer', 'ClamAV, 7-Zip and Tesseract', clamav),
    image: layer('ImageLayer', 'sharp', image),
    onnxRuntime: layer('OnnxRuntimeLayer', 'ONNX Runtime', onnxRuntime),
    textModel: layer('TextModelLayer', 'The text model', textModel),
    clamavRoot: clamav && '/opt/clamav',
    engineVersion: FileSystem.fingerprint(join(packageRoot, 'dist/lambdas/scanner'), { extraHash }).slice(
      0,
      16,
    ),
  };
}

import type { ScanServiceProps } from '../lib/props';

export interface LocalOptions {
  /** 0 takes any free port. */
  port: number;
  dataDir: string;
  offline: boolean;
  definitionsDir?: string;
  allowPrivateUrls?: boolean;
  /** LocalStack or moto, in place of the embedded emulators. `guardedBuckets` needs one. */
  awsEndpoint?: string;
  /** Over the local defaults, which are the built-in content engines. */
  props?: ScanServiceProps;
  /** For `props.oidc`, in place of Secrets Manager. */
  oidcClientSecret?: string;
  warn(sentence: string): void;

  // The rest is for tests and benchmarks.

  /** Takes ClamAV from the PATH even where the layer could be built. */
  hostClamav?: boolean;
  /** Takes the text model for cached, whether it is or not. */
  expectsTextModel?: boolean;
  /** Processes for each scanner's queue. */
  scanners?: number;
  /** An account's concurrency quota. */
  slots?: number;
  /** Added to a function's environment, for instance to put a proxy between it and `awsEndpoint`. */
  environment?(
    functionName: string,
    awsEndpoint: string,
    lambdaEndpoint: string,
  ): Record<string, string | undefined>;
}

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { SECOND_MS } from '../core/time';
import { FUNCTION_NAME_KEY } from '../core/wiring/template-labels';
import type { FunctionSpec } from './function-process';
import type { Template } from './template';

const functionSchema = z.object({
  Handler: z.string(),
  Timeout: z.int(),
  MemorySize: z.int(),
  EphemeralStorage: z.unknown().optional(),
  Layers: z.array(z.string()).default([]),
  Environment: z.object({ Variables: z.record(z.string(), z.string()) }),
});

/** From here on, a reference to a function resolves to its part's name. */
export function nameFunctions(template: Template): void {
  for (const id of template.ids('AWS::Lambda::Function')) {
    template.define(id, template.metadata(id, FUNCTION_NAME_KEY));
    template.define(`${id}.Arn`, template.metadata(id, FUNCTION_NAME_KEY));
  }
}

/** Each function with the template's environment, under what Lambda and the local run add to it. */
export function functionSpecs(
  template: Template,
  assemblyDir: string,
  addedVariables: (name: string) => Record<string, string | undefined>,
): Map<string, FunctionSpec> {
  const assetDir = (id: string): string => resolve(assemblyDir, template.metadata(id, 'aws:asset:path'));

  const mappings = template.all('AWS::Lambda::EventSourceMapping', z.object({ FunctionName: z.string() }));
  const specs = template.all('AWS::Lambda::Function', functionSchema).map((properties): FunctionSpec => {
    const name = template.metadata(properties.id, FUNCTION_NAME_KEY);
    const codeDir = assetDir(properties.id);
    // Lambda unpacks the code into /var/task and every layer into /opt.
    const localPath = (value: string): string =>
      value.startsWith('/opt/')
        ? (properties.Layers.map((layer) => join(assetDir(layer), value.slice('/opt/'.length))).find(
            existsSync,
          ) ?? value)
        : value.replace(/^\/var\/task\b/, () => codeDir);
    const variables = Object.entries(properties.Environment.Variables).map(([key, value]) => [
      key,
      localPath(value),
    ]);
    return {
      name,
      codeDir,
      timeoutMs: properties.Timeout * SECOND_MS,
      // A function that asks for disk space treats /tmp as its own.
      exclusive: properties.EphemeralStorage !== undefined,
      queueCount: mappings.filter(({ FunctionName }) => FunctionName === name).length,
      environment: {
        ...Object.fromEntries(variables),
        _HANDLER: properties.Handler,
        LAMBDA_TASK_ROOT: codeDir,
        AWS_LAMBDA_FUNCTION_NAME: name,
        AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(properties.MemorySize),
        ...addedVariables(name),
      },
    };
  });
  return new Map(specs.map((spec) => [spec.name, spec]));
}

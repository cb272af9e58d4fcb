import {
  DeleteRuleCommand,
  EventBridgeClient,
  ListRulesCommand,
  ListTargetsByRuleCommand,
  PutRuleCommand,
  PutTargetsCommand,
  RemoveTargetsCommand,
} from '@aws-sdk/client-eventbridge';
import * as z from 'zod';
import type { AwsAccess } from '../core/aws/clients';
import { lacksService } from './external-emulator';
import type { Template } from './template';

const MAX_NAME_LENGTH = 64;

const ruleSchema = z.object({
  EventPattern: z.looseObject({ source: z.array(z.string()) }),
  Targets: z.array(z.object({ Id: z.string(), Arn: z.string(), Input: z.string().optional() })),
});

function patternRules(template: Template) {
  const rules = template
    .ids('AWS::Events::Rule')
    .filter((id) => template.raw.Resources[id]?.Properties.EventPattern)
    .map((id) => ({ id, ...template.properties(id, ruleSchema) }))
    // That one updates the definitions after a deploy. Here nothing announces one, and the start does the update.
    .filter(({ EventPattern }) => !EventPattern.source.includes('aws.cloudformation'));
  const stray = rules.find(({ Targets }) => Targets.some(({ Arn }) => !Arn.includes(':sqs:')));
  if (stray) throw new Error(`The local run cannot run ${stray.id}, whose target is not a queue.`);
  return rules;
}

async function deleteRule(events: EventBridgeClient, Name: string): Promise<void> {
  const { Targets = [] } = await events.send(new ListTargetsByRuleCommand({ Rule: Name }));
  if (Targets.length > 0)
    await events.send(new RemoveTargetsCommand({ Rule: Name, Ids: Targets.map(({ Id }) => Id ?? '') }));
  await events.send(new DeleteRuleCommand({ Name }));
}

async function listRules(events: EventBridgeClient, NamePrefix: string): Promise<string[]> {
  const names: string[] = [];
  let NextToken: string | undefined;
  do {
    const page = await events.send(new ListRulesCommand({ NamePrefix, NextToken }));
    names.push(...(page.Rules ?? []).map(({ Name }) => Name ?? ''));
    NextToken = page.NextToken;
  } while (NextToken);
  return names;
}

/**
 * Makes the emulator's rules under this prefix those of the template that have an event pattern. They outlast the
 * service, so that an object which arrives while it is stopped waits in the queue.
 */
export async function syncEventRules(
  access: AwsAccess,
  template: Template,
  namePrefix: string,
): Promise<void> {
  // A logical id ends in a hash of its path.
  const nameOf = (id: string): string => namePrefix + id.slice(namePrefix.length - MAX_NAME_LENGTH);
  const wanted = new Map(patternRules(template).map((rule) => [nameOf(rule.id), rule]));
  const events = new EventBridgeClient(access);
  try {
    // A service that guards nothing runs on an emulator without EventBridge too.
    const present = await listRules(events, namePrefix).catch((error: Error) =>
      wanted.size > 0 ? lacksService('EventBridge')(error) : [],
    );
    for (const name of present) if (!wanted.has(name)) await deleteRule(events, name);
    for (const [Name, { EventPattern, Targets }] of wanted) {
      await events.send(new PutRuleCommand({ Name, EventPattern: JSON.stringify(EventPattern) }));
      const { FailedEntries } = await events.send(new PutTargetsCommand({ Rule: Name, Targets }));
      if (FailedEntries?.[0])
        throw new Error(`The rule ${Name} got no target: ${FailedEntries[0].ErrorMessage}`);
    }
  } finally {
    events.destroy();
  }
}

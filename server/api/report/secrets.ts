import type { Engine } from '../../engine/engine';
import type { Whole } from '../../engine/steps/whole';
import { membersOf } from '../../model/run/axes';
import { replacedIn } from '../../model/run/changes';
import { Secrets } from '../../model/secrets';

/** Every secret that the run's jobs were given, and so may have printed; and those of the server. */
export function secretsOf({ token, messages, clusters }: Engine, whole: Whole): Secrets {
  const secrets = new Secrets();
  secrets.add("the server's token", token);
  for (const { webhook, mail, command } of [messages.readSettings().settings, messages.settingsFor(whole)]) {
    secrets.add("a webhook's address", webhook ?? '');
    secrets.add('the mail address for messages', mail ?? '');
    secrets.learn(command?.line ?? '');
  }
  secrets.learn(clusters.get(whole.first.run.cluster)?.config.setup ?? '');
  const specs = whole.members.map(({ run }) => run.spec);
  for (const { env, setup, setupOnce = '', command, script, resources } of specs) {
    for (const [name, value] of env) secrets.learnValues(name, [value]);
    for (const text of [setupOnce, setup, command, script?.args.join(' ') ?? '', ...resources.extra])
      secrets.learn(text);
  }
  for (const axis of specs.flatMap(({ axes }) => axes.flatMap(membersOf)))
    if (axis.kind === 'values') secrets.learnValues(axis.name, axis.values, true);
  // A chunk that failed before a correction still has its error line. Only the events tell what it was given.
  for (const { store, run } of whole.members)
    for (const { name, text } of store.events.changesOf(run.id).flatMap(replacedIn)) secrets.learnValues(name, [text]);
  return secrets;
}

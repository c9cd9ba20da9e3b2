import type { ProfileView } from '../api/profile-views';

/** What chunks can be coloured or compared by, as the server names it and as people do. */
export function figureChoices(profile: ProfileView | undefined): [figure: string, title: string][] {
  const named = (kind: string, names: string[] = []) =>
    names.map((name): [string, string] => [`${kind}:${name}`, kind === 'phase' ? `${name} time` : name]);
  return [
    ['duration', 'duration'],
    ['memory', 'memory'],
    ['attempts', 'attempts'],
    ...named('phase', Object.keys(profile?.phases ?? {})),
    ...named('metric', profile?.metricNames),
  ];
}

import { elevators } from '../../launch/unwrap/launchers';
import { quoted, type Rule } from '../rule';

export const elevatedLauncher: Rule = {
  id: 'elevated-launcher',
  title: "Runs with an administrator's rights",
  remedy: 'Run the server as yourself, and grant that account only the access that the server needs.',
  checkServer({ unwrapped: { launchers, programs } }, report) {
    for (const { name, argv, words, inContainer } of launchers.length > 0 ? [...launchers, ...programs] : programs) {
      const isElevating =
        elevators.has(name) || (name === 'start-process' && argv.some((text) => /^runas$/i.test(text)));
      if (!isElevating || inContainer) continue;
      const user = /^\S+ (?:-\w )*(?:-u|--user)[ =](\S+)/.exec(argv.join(' '))?.[1] ?? 'root';
      if (user === 'root' || user === '#0') {
        report(
          'high',
          words[0],
          `${quoted(name)} starts the server as an administrator, so every tool call has those rights.`,
        );
      } else report('medium', words[0], `${quoted(name)} starts the server with the rights of another account.`);
    }
  },
};

import { flagBefore } from '../../launch/texts';
import { valuesOf } from '../../launch/unwrap/options';
import type { Rule } from '../rule';

const everyAddress = /(?:^|=)(?:0\.0\.0\.0|::|\[::\])(?::\d+)?$/;
const listenName = /host$|bind|listen|addr|interface/i;
const message = 'Listens on every network interface, so other computers can reach the server.';

export const listensOnAllInterfaces: Rule = {
  id: 'listens-on-all-interfaces',
  title: 'Listens on every network interface',
  remedy: 'Listen on 127.0.0.1. For a container, publish the port as 127.0.0.1:8080:8080.',
  checkServer({ unwrapped: { programs, containers }, variables }, report) {
    for (const container of containers) {
      for (const port of valuesOf(container, '-p', '--publish', '-P', '--publish-all')) {
        if (!/^(?:127\.|\[::1\]|localhost:)/.test(port.text)) report('medium', port, message);
      }
    }
    // Inside its own network, a container has to listen everywhere. Only what is published counts.
    if (containers.some((container) => !valuesOf(container, '--net', '--network').some(({ text }) => text === 'host')))
      return;
    for (const { words, argv } of programs) {
      words.forEach((word, index) => {
        if (!everyAddress.test(word.text)) return;
        const flag = word.text.includes('=') ? word.text.slice(0, word.text.indexOf('=')) : flagBefore(argv, index);
        if (flag === undefined || flag.length === 2 || listenName.test(flag)) report('medium', word, message);
      });
    }
    for (const { name, value, path } of variables) {
      if (everyAddress.test(value) && listenName.test(name)) report('medium', { path, text: value }, message);
    }
  },
};

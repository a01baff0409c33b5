import type { Severity } from '../finding';
import { mountsOf } from '../reach';
import { quoted, type Rule } from '../rule';

const escape = 'which lets the container take over this machine';
const options: readonly (readonly [option: RegExp, severity: Severity, effect: string])[] = [
  [/^--privileged(?!=false)/, 'high', escape],
  [/^--use-api-socket/, 'high', escape],
  [/^--cap-add=(?:.*,)?(?:CAP_)?(?:ALL|SYS_ADMIN|SYS_MODULE|SYS_RAWIO|DAC_READ_SEARCH)\b/i, 'high', escape],
  [/^--device=\/dev\/(?:mem|kmem|sd|nvme|vd|disk)/, 'high', escape],
  [/^--pid=host$/, 'high', "which shows the container this machine's processes and their secrets"],
  [/^--net(?:work)?=host$/, 'medium', "which lets the container reach this machine's local services"],
  [/^--(?:ipc|uts|userns|cgroupns)=host$/, 'medium', 'which shares a namespace with this machine'],
  [/^--security-opt=.*(?:unconfined|label[=:]disable)/, 'medium', "which removes one of the container's protections"],
];
const engineSocket = /(?:docker|podman|containerd|crio)(?:\.raw)?\.sock$|docker_engine$|^(?:\/var)?\/run\/?$/;

export const privilegedContainer: Rule = {
  id: 'privileged-container',
  title: 'The container does not contain',
  remedy: 'Drop the option or mount. Grant single capabilities, ports and folders instead.',
  checkServer({ unwrapped }, report) {
    for (const container of unwrapped.containers) {
      for (const { flag, value } of container.options) {
        const written = value.text === flag ? flag : `${flag}=${value.text}`;
        const match = options.find(({ 0: option }) => option.test(written));
        if (match) report(match[1], value, `Runs with ${quoted(written)}, ${match[2]}.`);
      }
      for (const [source] of mountsOf(container)) {
        if (engineSocket.test(source.text)) report('high', source, `Mounts the container engine's socket, ${escape}.`);
      }
    }
  },
};

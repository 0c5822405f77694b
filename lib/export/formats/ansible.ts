import { stringify } from 'yaml';
import { bundleFiles } from '../bundle';
import { type ExportFormat, heading } from './format';

const FOLDER = '/var/cache/tunelab-tuning';
const [IN_FORCE, DRIFTED, AWAITS_REBOOT] = [0, 1, 3];

const run = (script: string): object => ({
  'ansible.builtin.command': { argv: ['bash', `${FOLDER}/${script}`] },
});

/** Runs the bundle, so that a fleet gets the same saved originals, read-back and undo as one host. */
const PLAY = {
  name: 'Tune the hosts',
  hosts: 'all',
  become: true,
  gather_facts: false,
  tasks: [
    {
      name: 'Copy the tuning',
      'ansible.builtin.copy': { src: 'tuning/', dest: `${FOLDER}/`, mode: '0755', directory_mode: '0755' },
    },
    {
      name: 'Read the settings',
      ...run('verify'),
      register: 'tunelab_before',
      changed_when: false,
      failed_when: `tunelab_before.rc not in [${IN_FORCE}, ${DRIFTED}, ${AWAITS_REBOOT}]`,
    },
    {
      name: 'Apply the tuning',
      ...run('apply'),
      register: 'tunelab_applied',
      changed_when: `tunelab_before.rc == ${DRIFTED}`,
      failed_when: `tunelab_applied.rc not in [${IN_FORCE}, ${AWAITS_REBOOT}]`,
    },
    {
      name: 'Reboot, if a setting needs it and that is allowed',
      'ansible.builtin.reboot': {},
      when: [`tunelab_applied.rc | default(0) == ${AWAITS_REBOOT}`, 'tunelab_reboot | default(false) | bool'],
    },
  ],
};

export const ansible: ExportFormat = {
  carry: (setting) => setting,
  write: (_, plan) => ({
    files: {
      'playbook.yml': `---\n${heading(plan)}${stringify([PLAY])}`,
      ...Object.fromEntries([...bundleFiles(plan)].map(([path, text]) => [`files/tuning/${path}`, text])),
    },
    instructions: [
      'In that folder, run: ansible-playbook -i INVENTORY playbook.yml',
      'Add -e tunelab_reboot=true to reboot the hosts that need it. /opt/tunelab-tuning/undo puts a host back.',
    ],
  }),
};

import { spawnSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import type { Image } from './image';
import { GUEST_MAC, TAP } from './network';

export interface Machine {
  readonly image: Image;
  readonly emulate: boolean;
  readonly cpus: number;
  readonly memoryMiB: number;
  /** virtio has a queue for each CPU. e1000e has one queue, and can coalesce interrupts. Default: virtio. */
  readonly nic?: 'virtio' | 'e1000e';
}

const QEMU = 'qemu-system-x86_64';
/**
 * x86-64-v2, which Amazon Linux 2023 needs. It has Spectre for stage 2 to unguard, but not the article's
 * Meltdown, whose defence makes an emulator drop all its address translations at each system call.
 */
const EMULATED_CPU = 'qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt';
const BARE = ['-nodefaults', '-no-user-config', '-display', 'none'];

/** /dev/kvm can exist and still be refused, as in many containers. Only a boot shows that it runs a guest. */
export function kvmOpens(): boolean {
  const args = [...BARE, '-accel', 'kvm', '-cpu', 'host', '-S', '-monitor', 'stdio'];
  return spawnSync(QEMU, args, { input: 'quit\n', timeout: 20_000 }).status === 0;
}

/** To be run in the guest's folder. */
export function qemuCommand({ image, emulate, cpus, memoryMiB, nic = 'virtio' }: Machine): string[] {
  const [device, queues] =
    nic === 'virtio' ? [`virtio-net-pci,mq=on,vectors=${2 * cpus + 2}`, cpus] : [nic, 1];
  // Emulated CPUs that have to wait for a core spend their turns spinning on each other.
  const threads = availableParallelism() > cpus ? 'multi' : 'single';
  const options = [
    emulate ? `-accel tcg,thread=${threads} -cpu ${EMULATED_CPU}` : '-accel kvm -cpu host',
    `-machine pc -smp ${cpus} -m ${memoryMiB}`,
    '-pidfile qemu.pid',
    '-chardev file,id=console,path=console.log,append=on -serial chardev:console',
    '-drive if=none,id=disk,file=disk.qcow2,format=qcow2,cache=unsafe',
    '-device virtio-blk-pci,drive=disk,addr=3,bootindex=1',
    // The serial number keeps cloud-init from looking for any other source.
    '-smbios type=1,serial=ds=nocloud',
    '-blockdev driver=vvfat,node-name=seed,dir=seed,label=cidata,read-only=on',
    '-device virtio-blk-pci,drive=seed,addr=4',
    // In the slot that is called ens5, as on EC2.
    `-netdev tap,id=link,ifname=${TAP},queues=${queues},script=no,downscript=no,vhost=off`,
    `-device ${device},netdev=link,addr=5,mac=${GUEST_MAC},romfile=`,
    '-device virtio-rng-pci,addr=6',
  ];
  const loader = image.loader ? ['-kernel', image.loader] : [];
  return [QEMU, ...BARE, ...options.flatMap((option) => option.split(' ')), ...loader];
}

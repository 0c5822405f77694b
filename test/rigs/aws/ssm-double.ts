import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { awsError } from './world';

const MAX_PARAMETER_BYTES = 64_000;
const DETAILS = { undelivered: 'DeliveryTimedOut', overran: 'ExecutionTimedOut' };

/**
 * SSM Run Command as its documentation has it, with each method named after its action.
 * `machineOf(instanceId)` gives a running instance's machine, or nothing:
 *   lastPing      a Date once its agent has registered
 *   isUp()        whether the agent can collect a command now
 *   execute(script, signal)   gives { exitCode, stdout, stderr }, and rejects if the agent dies
 */
export class SsmDouble {
  invocations = new Map();

  constructor(machineOf) {
    this.machineOf = machineOf;
  }

  async SendCommand({ DocumentName, InstanceIds: [instanceId], TimeoutSeconds = 3600, Parameters }) {
    const script = Parameters.commands.join('\n');
    const runSeconds = Parameters.executionTimeout?.[0] ?? '3600';
    if (DocumentName !== 'AWS-RunShellScript') throw awsError('InvalidDocument');
    if (TimeoutSeconds < 30) throw awsError('ValidationException', 'TimeoutSeconds is under 30');
    if (JSON.stringify(Parameters).length > MAX_PARAMETER_BYTES) throw awsError('MaxDocumentSizeExceeded');
    if (/\{\{/.test(script) || !/^[1-9]\d*$/.test(runSeconds) || runSeconds > 172_800) {
      throw awsError('InvalidParameters');
    }
    const machine = await this.machineOf(instanceId);
    if (!machine?.lastPing) throw awsError('InvalidInstanceId');

    const invocation = {
      instanceId,
      script,
      Status: 'Pending',
      isVisible: false,
      cancel: new AbortController(),
    };
    const CommandId = randomUUID();
    this.invocations.set(CommandId, invocation);
    // As the agent does, in ValidateExecutionTimeout.
    const allowed = Number(runSeconds) < 5 ? 3600 : Number(runSeconds);
    void this.deliver(invocation, machine, TimeoutSeconds + Number(runSeconds), allowed);
    return { Command: { CommandId } };
  }

  async deliver(invocation, machine, deliverySeconds, runSeconds) {
    const end = (outcome) => Object.assign(invocation, outcome);
    const { signal } = invocation.cancel;
    for (const limit = Date.now() + deliverySeconds * 1000; !(await machine.isUp());) {
      if (signal.aborted) return;
      if (Date.now() > limit) return end({ Status: 'TimedOut', StatusDetails: DETAILS.undelivered });
      await sleep(100, undefined, { ref: false });
    }
    if (signal.aborted) return;
    end({ Status: 'InProgress' });
    const timeout = AbortSignal.timeout(runSeconds * 1000);
    try {
      const { exitCode, stdout, stderr } = await machine.execute(
        invocation.script,
        AbortSignal.any([signal, timeout]),
      );
      end({
        Status: exitCode === 0 ? 'Success' : 'Failed',
        ResponseCode: exitCode,
        StandardOutputContent: stdout.slice(0, 24_000),
        StandardErrorContent: stderr.slice(0, 8000),
      });
    } catch {
      // Otherwise the agent has died, which leaves its command in progress.
      if (timeout.aborted) end({ Status: 'TimedOut', StatusDetails: DETAILS.overran, ResponseCode: 137 });
    }
  }

  async GetCommandInvocation({ CommandId, InstanceId }) {
    const invocation = this.invocations.get(CommandId);
    if (invocation?.instanceId !== InstanceId) throw awsError('InvocationDoesNotExist');
    if (!invocation.isVisible) {
      invocation.isVisible = true;
      throw awsError('InvocationDoesNotExist');
    }
    const { Status, StatusDetails = Status, ResponseCode = -1 } = invocation;
    const { StandardOutputContent = '', StandardErrorContent = '' } = invocation;
    return { Status, StatusDetails, ResponseCode, StandardOutputContent, StandardErrorContent };
  }

  async CancelCommand({ CommandId }) {
    const invocation = this.invocations.get(CommandId);
    if (['Pending', 'InProgress'].includes(invocation.Status)) invocation.Status = 'Cancelled';
    invocation.cancel.abort();
    return {};
  }

  async DescribeInstanceInformation({
    Filters: [
      {
        Values: [InstanceId],
      },
    ],
  }) {
    const LastPingDateTime = (await this.machineOf(InstanceId))?.lastPing;
    return { InstanceInformationList: LastPingDateTime ? [{ InstanceId, LastPingDateTime }] : [] };
  }
}

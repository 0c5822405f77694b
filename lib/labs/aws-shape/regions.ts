import { type LabShape, typeNames } from '.';

/** As moto's copy of EC2's offerings has it. A test keeps the two alike. */
export const REGIONS_WITHOUT_C5N: readonly string[] = [
  ...['ap-south-2', 'ap-southeast-4', 'ap-southeast-5', 'ca-west-1'],
  ...['eu-central-2', 'eu-south-2', 'il-central-1', 'me-central-1'],
];

/** Synth cannot ask EC2, and a region may have gained the type since, so this is only a warning. */
export function regionWarning(shape: LabShape, region = ''): string | undefined {
  if (!REGIONS_WITHOUT_C5N.includes(region) || !typeNames(shape).some((type) => type.startsWith('c5n.')))
    return;
  return (
    `${region} is not known to offer c5n. Use another region, or add -c serverType=c6in.xlarge ` +
    '-c clientType=c6in.4xlarge. `tunelab doctor --lab aws` asks EC2.'
  );
}

/** What synth knows, without credentials: an xlarge's on-demand price in us-east-1 in January 2026. */
const XLARGE_PRICES: Readonly<Record<string, number>> = {
  ...{ c5: 0.17, c5a: 0.154, c5n: 0.216 },
  ...{ c6a: 0.153, c6g: 0.136, c6gn: 0.1728, c6i: 0.17, c6in: 0.2268 },
  ...{ c7a: 0.20528, c7g: 0.145, c7gn: 0.2496, c7i: 0.1785 },
  ...{ c8a: 0.21554, c8g: 0.15952, c8gn: 0.237, c8i: 0.18742 },
  ...{ m5: 0.192, m5a: 0.172, m5n: 0.238, m5zn: 0.3303 },
  ...{ m6a: 0.1728, m6g: 0.154, m6i: 0.192, m6in: 0.27846 },
  ...{ m7a: 0.23184, m7g: 0.1632, m7i: 0.2016 },
  ...{ m8a: 0.24344, m8g: 0.17952, m8gn: 0.291, m8i: 0.21168 },
  ...{ r5: 0.252, r6a: 0.2268, r6g: 0.2016, r6i: 0.252 },
  ...{ r7a: 0.3043, r7g: 0.2142, r7i: 0.2646, r8a: 0.31952, r8g: 0.23564, r8i: 0.27784 },
};

/** The region of those prices. */
export const LIST_REGION = 'us-east-1';

/** US dollars an hour. A price follows the vCPUs, except on bare metal. */
export function listPrice(family: string, size: string, vcpus: number | null): number | null {
  const xlarge = XLARGE_PRICES[family];
  return xlarge && vcpus && !size.startsWith('metal') ? (xlarge * vcpus) / 4 : null;
}

/** Null when any is unknown. */
export function totalPrice(prices: readonly (number | null)[]): number | null {
  const known = prices.filter((price) => price !== null);
  if (known.length < prices.length) return null;
  return Number(known.reduce((sum, price) => sum + price).toFixed(4));
}

export function describePrice(pricePerHour: number | null, region = LIST_REGION): string {
  const running =
    pricePerHour === null
      ? 'See https://aws.amazon.com/ec2/pricing/on-demand/ for these types.'
      : `About ${pricePerHour.toFixed(2)} USD an hour on demand (${region} list), plus disks and addresses.`;
  return `${running} Stopped hosts still cost for their disks and any Elastic IP, until the lab is destroyed.`;
}

export const isOffline = ({ offline }: { offline?: boolean }): boolean =>
  offline === true || /^(1|true)$/i.test(process.env.SCANGATE_OFFLINE ?? '');

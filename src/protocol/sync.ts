export const syncMethods = {};

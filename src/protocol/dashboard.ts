export const dashboardMethods = {};

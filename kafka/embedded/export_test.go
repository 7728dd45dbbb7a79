package embedded

const LogBudget = logBudget

package lab

const ActionKindCount = actionKindCount

var ErrUnhandled = errUnhandled

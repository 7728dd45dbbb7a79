//go:build !unix

package model

var hasJobControl = func() bool { return false }

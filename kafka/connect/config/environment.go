package config

import (
	"runtime"
	"strings"
)

const envPrefix = "PARTISCOPE_"

// environment holds the process's variables by name.
type environment map[string]string

func newEnvironment(environ []string) environment {
	env := environment{}
	for _, variable := range environ {
		name, text, _ := strings.Cut(variable, "=")
		env[foldVariable(name)] = text
	}
	return env
}

func (env environment) get(name string) string { return env[foldVariable(name)] }

// foldVariable follows Windows, where the letter case of a variable's name does not matter.
func foldVariable(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// envName is partiscope's variable for a key or a flag.
func envName(name string) string { return envPrefix + upperSnake(name) }

// upperSnake spells ssl.key-password as SSL_KEY_PASSWORD.
func upperSnake(name string) string {
	return strings.ToUpper(strings.NewReplacer(".", "_", "-", "_").Replace(name))
}

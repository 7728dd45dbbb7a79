package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const defaultSpringName = "application"

// springExtensions go from the weakest to the strongest.
var springExtensions = []string{".yaml", ".yml", ".xml", ".properties"}

// springLocation is a set of files that Spring reads together: in each folder, the one called
// name with each extension, and the same for each profile, as in application-prod.yml.
type springLocation struct {
	dirs       []string // from the weakest to the strongest
	name       string
	extensions []string
}

// springFile is a file that exists in a springLocation.
type springFile struct{ path, extension, profile string }

func (l springLocation) files() []springFile {
	var files []springFile
	for _, dir := range l.dirs {
		entries, _ := os.ReadDir(dir) // most of the places that Spring looks in do not exist
		for _, extension := range l.extensions {
			for _, e := range entries {
				profile, has, ok := splitSpringName(e.Name(), l.name)
				if ok && has == extension && !e.IsDir() {
					files = append(files, springFile{filepath.Join(dir, e.Name()), extension, profile})
				}
			}
		}
	}
	return files
}

// splitSpringName takes application-prod.yml apart, given the name "application".
func splitSpringName(path, name string) (profile, extension string, ok bool) {
	extension = filepath.Ext(path)
	stem := strings.TrimSuffix(filepath.Base(path), extension)
	if stem == name {
		return "", extension, slices.Contains(springExtensions, extension)
	}
	profile, ok = strings.CutPrefix(stem, name+"-")
	return profile, extension, ok && slices.Contains(springExtensions, extension)
}

// locationOfFile is how Spring takes one file's name: with its profiles' files beside it.
func locationOfFile(path string) springLocation {
	extension := filepath.Ext(path)
	return springLocation{[]string{filepath.Dir(path)}, strings.TrimSuffix(filepath.Base(path), extension), []string{extension}}
}

// springLayout says where the other files of an application are, given one of them.
type springLayout struct {
	// own is the location that the named file is in.
	own springLocation
	// profile is the named file's.
	profile string
	// classpath is where "classpath:" starts.
	classpath string
	// workDir is where the application probably runs.
	workDir string
	// stronger and weaker are the folders whose files override own's or fill their gaps,
	// but only if the application does run there.
	stronger, weaker []string
}

// classpathRoots are where Maven and Gradle keep resources, inside a module.
var classpathRoots = []string{"src/main/resources", "src/test/resources", "target/classes", "build/resources/main"}

func findSpringLayout(path string, variables springSources) (springLayout, error) {
	dir := filepath.Dir(path)
	l := springLayout{own: locationOfFile(path), classpath: dir}
	if filepath.Base(absolute(dir)) == "config" {
		l.classpath = filepath.Join(dir, "..")
	}
	l.workDir = l.classpath
	for _, root := range classpathRoots {
		if strings.HasSuffix(filepath.ToSlash(absolute(l.classpath)), "/"+root) {
			l.workDir = filepath.Join(l.classpath, "..", strings.Repeat("../", strings.Count(root, "/")))
		}
	}

	configName, _ := variables.get("spring.config.name")
	configLocation, _ := variables.get("spring.config.location")
	name := cmp.Or(configName.text, defaultSpringName)
	profile, _, hasName := splitSpringName(path, name)
	onlyLocation := absolute(strings.TrimPrefix(strings.TrimPrefix(configLocation.text, "optional:"), "file:"))
	const otherFiles = "%s has Spring read other files than this one: unset it, or set it to this file's %s"
	switch {
	case configLocation.text != "" && onlyLocation == absolute(path):
	case configLocation.text != "" && (onlyLocation != absolute(dir) || !hasName):
		return l, fmt.Errorf(otherFiles, configLocation, "path")
	case configName.text != "" && !hasName:
		return l, fmt.Errorf(otherFiles, configName, "name")
	case configLocation.text != "":
		l.own, l.profile = springLocation{[]string{dir}, name, springExtensions}, profile
	case hasName:
		l.own, l.profile = springLocation{[]string{l.classpath, filepath.Join(l.classpath, "config")}, name, springExtensions}, profile
		config := filepath.Join(l.workDir, "config")
		if l.workDir != l.classpath {
			l.stronger = []string{l.workDir, config}
		} else {
			packaged := filepath.Join(l.workDir, classpathRoots[0])
			l.weaker = []string{packaged, filepath.Join(packaged, "config")}
		}
		subfolders, _ := os.ReadDir(config)
		for _, folder := range subfolders {
			if !strings.HasPrefix(folder.Name(), "..") { // Kubernetes mounts a volume through such folders
				l.stronger = append(l.stronger, filepath.Join(config, folder.Name()))
			}
		}
	}
	return l, nil
}

func absolute(path string) string {
	abs, _ := filepath.Abs(path) // it fails only if the working directory is gone
	return abs
}

package record

import "reflect"

// InputTypes lists the types in the encoding table.
func InputTypes() (types []reflect.Type) {
	for _, k := range kinds {
		types = append(types, k.inputType)
	}
	return types
}

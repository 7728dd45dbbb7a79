// Package packing holds a long list of large structs, most of whose fields are the same from
// one to the next, in a tenth of the memory and with few pointers for the collector to follow.
package packing

import (
	"encoding/binary"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

const wordSize = unsafe.Sizeof(uintptr(0))

// List is a shallow copy of some items. It never changes.
type List[T any] struct {
	length int
	// changes has, for each word that differs from the item before, the distance from the last
	// such word and the difference. The new value of a pointer is in pointers instead.
	changes  []byte
	pointers []unsafe.Pointer
}

// Pack copies items, whose size must be a whole number of words. It works on words and not
// on fields, so that no field can be forgotten.
func Pack[T any](items []T) *List[T] {
	list, isPointer := &List[T]{length: len(items)}, pointerWords(reflect.TypeFor[T]())
	var zero T
	before, last := &zero, 0
	for i := range items {
		for w, pointer := range isPointer {
			difference := *(*uintptr)(word(&items[i], w)) - *(*uintptr)(word(before, w))
			if difference == 0 {
				continue
			}
			at := i*len(isPointer) + w
			list.changes, last = binary.AppendUvarint(list.changes, uint64(at-last)), at
			if pointer {
				list.pointers = append(list.pointers, *(*unsafe.Pointer)(word(&items[i], w)))
			} else {
				list.changes = binary.AppendVarint(list.changes, int64(int(difference)))
			}
		}
		before = &items[i]
	}
	list.changes, list.pointers = slices.Clone(list.changes), slices.Clone(list.pointers)
	return list
}

// Unpack returns the items in a new slice.
func (l *List[T]) Unpack() []T {
	items, isPointer := make([]T, l.length), pointerWords(reflect.TypeFor[T]())
	changes, pointers := l.changes, l.pointers
	at, filled := 0, 1
	fill := func(length int) {
		for ; filled < length; filled++ {
			items[filled] = items[filled-1]
		}
	}
	for len(changes) > 0 {
		distance, size := binary.Uvarint(changes)
		at, changes = at+int(distance), changes[size:]
		i, w := at/len(isPointer), at%len(isPointer)
		fill(i + 1)
		if isPointer[w] {
			*(*unsafe.Pointer)(word(&items[i], w)), pointers = pointers[0], pointers[1:]
			continue
		}
		difference, size := binary.Varint(changes)
		*(*uintptr)(word(&items[i], w)) += uintptr(difference)
		changes = changes[size:]
	}
	fill(len(items))
	return items
}

// Size is its bytes, without what its pointers lead to.
func (l *List[T]) Size() int { return len(l.changes) + len(l.pointers)*int(wordSize) }

func word[T any](item *T, index int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(item), uintptr(index)*wordSize)
}

var knownTypes sync.Map

// pointerWords tells of each word of a type whether it is a pointer.
func pointerWords(t reflect.Type) []bool {
	if known, is := knownTypes.Load(t); is {
		return known.([]bool)
	}
	if uintptr(t.Align()) < wordSize {
		panic("packing: " + t.String() + " is not made of whole words")
	}
	isPointer := make([]bool, t.Size()/wordSize)
	markPointers(isPointer, t, 0)
	knownTypes.Store(t, isPointer)
	return isPointer
}

func markPointers(isPointer []bool, t reflect.Type, offset uintptr) {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			markPointers(isPointer, field.Type, offset+field.Offset)
		}
	case reflect.Array:
		for i := range uintptr(t.Len()) {
			markPointers(isPointer, t.Elem(), offset+i*t.Elem().Size())
		}
	case reflect.Interface:
		isPointer[offset/wordSize], isPointer[offset/wordSize+1] = true, true
	case reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Chan, reflect.Func, reflect.String, reflect.Slice:
		isPointer[offset/wordSize] = true // a string or a slice begins with its pointer
	default:
	}
}

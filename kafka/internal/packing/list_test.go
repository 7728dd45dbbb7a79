package packing_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"partiscope/kafka/internal/packing"
)

type item struct {
	flag   bool
	small  int16
	name   string
	number int64
	pairs  [2]struct {
		share float64
		list  []int
	}
	pointer *int
	table   map[int]int
	boxed   any
}

// someItems gives equal items for a seed, in memory of their own each time.
func someItems(seed uint64) []item {
	random := rand.New(rand.NewPCG(seed, 0))
	items := make([]item, random.IntN(40))
	var next item
	for i := range items {
		switch random.IntN(9) {
		case 0:
			next = item{}
		case 1:
			next.flag, next.small = !next.flag, int16(random.Int())
		case 2:
			next.name, next.number = fmt.Sprint("name", i), int64(random.Uint64())
		case 3:
			next.pairs[i%2].share, next.pairs[i%2].list = random.NormFloat64(), random.Perm(i%5)
		case 4:
			next.pointer, next.table, next.boxed = new(i), map[int]int{i: i}, fmt.Sprint("boxed", i)
		}
		items[i] = next
	}
	return items
}

func TestAListComesBackEqualAfterItsItemsAreCollected(t *testing.T) {
	var lists []*packing.List[item]
	for seed := range uint64(300) {
		lists = append(lists, packing.Pack(someItems(seed)))
	}
	runtime.GC()
	for seed, list := range lists {
		clear(list.Unpack()) // which must leave it as it was
		if want := someItems(uint64(seed)); !reflect.DeepEqual(list.Unpack(), want) {
			t.Fatalf("seed %d: got %+v, want %+v", seed, list.Unpack(), want)
		}
	}
}

func TestItemsThatAreAlikeTakeAFewBytesEach(t *testing.T) {
	items := make([]item, 1000)
	for i := range items {
		items[i] = item{name: "orders", number: 1<<40 + int64(i)}
	}
	if size := packing.Pack(items).Size(); size > 3*len(items) {
		t.Errorf("they take %d bytes", size)
	}
}

package connect

import (
	"context"
	"fmt"

	"github.com/IBM/sarama"
)

// Check proves that the cluster can be reached, or says in one line why not.
func (s Settings) Check(ctx context.Context) error {
	dialer := NewDialer(ctx)
	defer dialer.Sever()
	config := s.Sarama("partiscope", dialer)
	var err error
	for _, address := range s.Brokers {
		broker := sarama.NewBroker(address)
		if err = broker.Open(config); err == nil {
			_, err = broker.ApiVersions(&sarama.ApiVersionsRequest{})
			_ = broker.Close()
		}
		if err == nil {
			return nil
		}
		err = s.Explain(address, err)
	}
	return err
}

// Explain puts an error from talking to the broker at address in plain words.
func (s Settings) Explain(address string, err error) error {
	return fmt.Errorf("cannot reach the broker at %s: %w", address, err)
}
